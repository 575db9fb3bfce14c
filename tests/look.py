"""Uses reports in Chromium as a reader would, and prints what each showed: look.py PAGE..."""

import json
import shutil
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select

TABLE = """const table = document.querySelector(arguments[0]);
return table ? [...table.rows].map(row => [...row.cells].map(cell => cell.textContent)) : []"""
# A plot's data, and how many of its pixels are drawn on.
PLOTS = """return Object.fromEntries([...document.querySelectorAll("canvas")].map(canvas => {
  const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
  const plot = {inked: pixels.filter((value, i) => i % 4 == 3 && value).length};
  for (const set of Chart.getChart(canvas).data.datasets)
    plot[set.label] = set.data.map(point => [point.x, point.y]);
  return [canvas.ariaLabel, plot];
}))"""
VISIT_ALL = """const done = arguments[0], seen = [];
(async () => {
  for (const link of document.querySelectorAll("#ranking a")) {
    const changed = new Promise(go => addEventListener("hashchange", go, {once: true}));
    if (link.hash != location.hash) link.click(), await changed;
    seen.push(document.querySelector("#kernel h2").textContent);
  }
  done(seen);
})()"""
FIRST_POINT = """const canvas = document.querySelector("canvas");
canvas.scrollIntoView({block: "center"});
const {x, y} = Chart.getChart(canvas).getDatasetMeta(0).data[0];
return [canvas, x - canvas.clientWidth / 2, y - canvas.clientHeight / 2]"""


def look(browser, page):
    def table(selector):
        return browser.execute_script(TABLE, selector)

    def find(selector):
        return browser.find_elements(By.CSS_SELECTOR, selector)

    browser.get(Path(page).resolve().as_uri())
    seen = {name: table(f"#{name}") for name in ("ranking", "configs", "rows")}
    seen |= {"heat": table(".heat"), "plots": browser.execute_script(PLOTS)}
    seen["text"] = browser.execute_script("return document.getElementById('report').textContent")
    seen["sorted"] = {}
    for title in find("#configs th")[:2]:
        for _ in ("up", "down"):
            title.click()
            name = f"{title.text} {title.get_attribute('aria-sort')}"
            seen["sorted"][name] = [row[1] for row in table("#configs")[1:]]
    for menu in find("select")[:1]:
        Select(menu).select_by_index(len(Select(menu).options) - 1)
        seen["other_heat"] = table(".heat")
    for more in find("#configs + button:not([hidden])"):
        more.click()
        seen["all_rows"] = len(table("#configs")) - 1
    seen["visited"] = browser.execute_async_script(VISIT_ALL)
    if "Bandwidth against size" in seen["plots"]:
        canvas, x, y = browser.execute_script(FIRST_POINT)
        webdriver.ActionChains(browser).move_to_element_with_offset(canvas, x, y).click().perform()
        browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0], 50))")
        seen["clicked"] = find("#kernel h2")[0].text
    for box in find("input:not([hidden])"):
        box.send_keys(seen["visited"][-1])
        seen["filtered"] = [row[0] for row in table("#ranking")[1:]]
    seen["foreign"] = len(find("#report script, #report img, #report b"))
    seen["fetched"] = browser.execute_script("return performance.getEntriesByType('resource')")
    seen["errors"] = [entry["message"] for entry in browser.get_log("browser")]
    return seen


options = webdriver.ChromeOptions()
options.binary_location = shutil.which("chromium")
for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "window-size=1300,1000"):
    options.add_argument(f"--{flag}")
options.add_argument("--disable-ipc-flooding-protection")  # no reader clicks this fast
options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")  # as with no network
service = webdriver.ChromeService(shutil.which("chromedriver"))
with webdriver.Chrome(options, service) as chromium:
    chromium.set_script_timeout(300)
    print(json.dumps([look(chromium, page) for page in sys.argv[1:]]))
