// Puts the page together: the ranking, the plots of all kernels, and the kernel that the address names.

const MOST_HEAT_CELLS = 20000;

/**
 * @param {Kernel} kernel
 * @returns {boolean}
 */
function isChosen(kernel) {
  return location.hash === `#kernel-${kernel.position}`;
}

/**
 * @param {Kernel[]} kernels by time to win
 * @returns {HTMLElement}
 */
function rankingTable(kernels) {
  const most = kernels[0]?.win_us || 1;
  /** @type {(kernel: Kernel) => HTMLElement} */
  function bar(kernel) {
    const tuning = (100 * (kernel.tuning_us ?? 0)) / most;
    const beyond = (100 * (kernel.win_us ?? 0)) / most - tuning;
    return element(
      "div",
      { class: "bar" },
      element("div", { class: "tuning", style: `width: ${tuning}%` }),
      element("div", { class: "beyond", style: `width: ${beyond}%` }),
    );
  }
  /** @type {(kernel: Kernel) => HTMLElement} */
  function link(kernel) {
    const made = element("a", { href: `#kernel-${kernel.position}` }, kernel.name);
    made.toggleAttribute("aria-current", isChosen(kernel));
    return made;
  }
  /** @type {(kernel: Kernel, us?: number) => number | undefined} */
  const ifTuned = (kernel, us) => (kernel.results.length > 1 ? us : undefined);
  return sortableTable("ranking", kernels, [
    { title: "kernel", value: (kernel) => kernel.name, show: link },
    { title: "key", value: (kernel) => kernel.key },
    { title: "shape", value: (kernel) => (kernel.of_baseline ? kernel.shape : "") },
    { title: "to win, us", value: (kernel) => kernel.win_us, digits: 1 },
    { title: "", value: (kernel) => kernel.win_us, show: bar },
    { title: "by tuning", value: (kernel) => ifTuned(kernel, kernel.tuning_us), digits: 1 },
    { title: "calls", value: (kernel) => kernel.calls },
    { title: "now, us", value: (kernel) => kernel.now_us, digits: 2 },
    { title: "in model, us", value: (kernel) => kernel.in_model_us, digits: 2 },
    { title: "best, us", value: (kernel) => ifTuned(kernel, kernel.best_us), digits: 2 },
    { title: "of baseline, %", value: (kernel) => kernel.of_baseline && 100 * kernel.of_baseline, digits: 1 },
    { title: "limit, us", value: (kernel) => kernel.limit_us, digits: 2 },
    {
      title: "status",
      value: (kernel) => (kernel.now_us === undefined ? (kernel.results[0]?.status ?? "not run") : ""),
    },
  ]);
}

/**
 * @param {Kernel[]} kernels
 * @returns {Node[]}
 */
function ranking(kernels) {
  /** @type {(amount: (kernel: Kernel) => number | undefined) => string} */
  const total = (amount) =>
    textOf(
      kernels.reduce((sum, kernel) => sum + (amount(kernel) ?? 0), 0),
      1,
    );
  const hasLimits = kernels.some((kernel) => kernel.limit_us !== undefined);
  const totals = [`Over all their calls, they take ${total((kernel) => (kernel.now_us ?? 0) * kernel.calls)} us now.`];
  if (kernels.some((kernel) => kernel.results.length > 1)) {
    totals.push(`The best configs tried save ${total((kernel) => kernel.tuning_us)} us (green).`);
  }
  if (hasLimits)
    totals.push(`Reaching their limits would save ${total((kernel) => kernel.win_us)} us in all (orange).`);
  const box = element("div", {}, rankingTable(kernels));
  const filter = document.createElement("input");
  Object.assign(filter, {
    type: "search",
    placeholder: "Name or key",
    ariaLabel: "Filter",
    hidden: kernels.length < 10,
  });
  filter.oninput = () => {
    box.replaceChildren(
      rankingTable(kernels.filter((kernel) => `${kernel.name} ${kernel.key}`.includes(filter.value))),
    );
  };
  const meaning =
    "Now is the default config, or the best if that has no time. " +
    (hasLimits ? "A limit is the time of a kernel that only moves the same bytes, or only does the same flops." : "");
  const isTimed = kernels.some((kernel) => kernel.now_us !== undefined);
  return [
    element("h2", {}, "Time to win"),
    caption(isTimed ? `${totals.join(" ")} ${meaning}` : "Nothing was timed."),
    filter,
    box,
  ];
}

/**
 * @param {View} view
 * @returns {Node[]}
 */
function bandwidth(view) {
  const box = bandwidthPlot(view);
  const text = view.floor.length
    ? "The floor is a kernel that only reads and writes, timed the same way. It varies with the share written, so some kernels pass this curve."
    : "These results hold no floors. The bandwidth recipe measures them, as does any run with --html.";
  return box ? [element("h2", {}, "Bandwidth against size"), caption(text), box] : [];
}

/**
 * @param {Kernel} kernel
 * @param {Param[]} params at least two
 * @returns {Node[]}
 */
function heatSection(kernel, params) {
  const longest = [...params].sort((a, b) => b.values.length - a.values.length);
  const names = params.map((param) => param.name);
  const [downLabel, down] = menu("Rows", names, params.indexOf(longest[1]));
  const [acrossLabel, across] = menu("Columns", names, params.indexOf(longest[0]));
  const box = element("div", { class: "scroll", id: "heat" });
  function draw() {
    const [rows, columns] = [params[down.selectedIndex], params[across.selectedIndex]];
    const fits = rows.values.length * columns.values.length <= MOST_HEAT_CELLS;
    box.replaceChildren(fits ? heatMap(kernel, rows, columns) : caption("These have too many values for a map."));
  }
  down.onchange = draw;
  across.onchange = draw;
  draw();
  const text = "The fastest config with each pair of values, in us. × marks a pair whose configs all failed.";
  return [element("h3", {}, "Heat map"), caption(text), downLabel, acrossLabel, box];
}

/**
 * @param {Kernel} kernel
 * @returns {HTMLElement}
 */
function configTable(kernel) {
  const fastestFirst = [...kernel.results].sort((a, b) => order(a.time_us, b.time_us, 1));
  const tried = new Map(kernel.results.map((result, i) => [result, i + 1]));
  /** @type {(text: string) => Cell} */
  const sortable = (text) => (text !== "" && Number.isFinite(Number(text)) ? Number(text) : text);
  /** @type {Column<Result>[]} */
  const params = kernel.params.map(({ name }) => ({
    title: name,
    value: (result) => sortable(result.config[name]),
    show: (result) => result.config[name],
  }));
  /** @type {Column<Result>[]} */
  const fields = kernel.fields.map((field, i) => ({ ...field, value: (result) => result.values[i] }));
  return sortableTable("configs", fastestFirst, [
    { title: "tried", value: (result) => tried.get(result) },
    ...params,
    {
      title: "",
      value: (result) => [result.is_best && "best", result.is_default && "default"].filter(Boolean).join(", "),
    },
    { title: "time, us", value: (result) => result.time_us, digits: 2 },
    { title: "interval", value: (result) => result.interval_us?.map((us) => textOf(us, 2)).join("–") },
    ...fields,
    { title: "status", value: (result) => result.status },
  ]);
}

/**
 * @param {Kernel} kernel
 * @returns {Node[]}
 */
function details(kernel) {
  const facts = [kernel.key, kernel.shape, kernel.bytes ? `${sizeText(kernel.bytes)} a call` : ""];
  if (kernel.outcome) facts.push(`outcome of the search: ${kernel.outcome}`);
  /** @type {Node[]} */
  const parts = [element("h2", {}, kernel.name), caption(facts.filter(Boolean).join(" · "))];
  parts.push(...kernel.notes.map((note) => caption(`Note: ${note}`)));
  const varied = kernel.params.filter((param) => param.values.length > 1);
  if (kernel.results.filter((result) => result.time_us !== undefined).length > 1) {
    if (varied.length > 1) parts.push(...heatSection(kernel, varied));
    const plots = varied.map((param) => paramPlot(kernel, param));
    parts.push(element("h3", {}, "Time by param"), element("div", { class: "plots" }, ...plots));
    parts.push(element("h3", {}, "Progress"), progressPlot(kernel));
  }
  return kernel.results.length ? [...parts, element("h3", {}, "Configs"), configTable(kernel)] : parts;
}

/**
 * @param {Kernel[]} kernels
 * @param {HTMLElement} section
 */
function showChosen(kernels, section) {
  const chosen = kernels.find(isChosen);
  for (const canvas of section.querySelectorAll("canvas")) Chart.getChart(canvas)?.destroy();
  section.replaceChildren(...details(chosen ?? kernels[0]));
  for (const link of document.querySelectorAll("a")) link.toggleAttribute("aria-current", link.hash === location.hash);
  if (chosen) section.scrollIntoView();
}

function main() {
  /** @type {View} */
  const view = JSON.parse(document.getElementById("data")?.textContent ?? "");
  const page = /** @type {HTMLElement} */ (document.getElementById("report"));
  Chart.defaults.color = colour("faint");
  Chart.defaults.borderColor = colour("rule");
  page.append(element("p", {}, view.summary), ...view.warnings.map((text) => element("p", {}, `Warning: ${text}`)));
  page.append(...view.program.map((text) => element("p", {}, text)));
  if (view.kernels.length) {
    const section = element("section", { id: "kernel" });
    page.append(...ranking(view.kernels), ...bandwidth(view), ...variants(view), ...roofline(view), section);
    addEventListener("hashchange", () => showChosen(view.kernels, section));
    showChosen(view.kernels, section);
  }
  if (view.rows.length) {
    /** @type {Column<Cell[]>[]} */
    const columns = view.columns.map((title, i) => ({ title, value: (row) => row[i] }));
    if (view.kernels.length) page.append(element("h2", {}, "The recipe's table"));
    page.append(sortableTable("rows", view.rows, columns));
  }
}

main();
