// Elements and tables. Text only ever becomes a text node or an attribute's value, never markup.

const ROWS_AT_FIRST = 500;

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
function caption(text) {
  return element("p", { class: "faint" }, text);
}

/**
 * @param {Cell} value
 * @param {number} [digits]
 * @returns {string}
 */
function textOf(value, digits) {
  if (typeof value !== "number" || (digits === undefined && Number.isInteger(value))) {
    return String(value ?? "");
  }
  return digits === undefined ? String(Number(value.toPrecision(4))) : value.toFixed(digits);
}

/**
 * @param {Cell} value
 * @returns {boolean}
 */
function isEmpty(value) {
  return value === undefined || value === null || value === "";
}

/**
 * Empty cells come last, whichever way the rest go.
 * @param {Cell} a
 * @param {Cell} b
 * @param {number} direction
 * @returns {number}
 */
function order(a, b, direction) {
  if (isEmpty(a) || isEmpty(b)) return Number(isEmpty(a)) - Number(isEmpty(b));
  if (typeof a === "number" && typeof b === "number") return direction * (a - b);
  return direction * String(a).localeCompare(String(b), "en", { numeric: true });
}

/**
 * A table that a click on a title sorts, and that leaves out its empty columns.
 * @template Row
 * @param {string} id
 * @param {Row[]} given
 * @param {Column<Row>[]} allColumns
 * @returns {HTMLElement}
 */
function sortableTable(id, given, allColumns) {
  const rows = [...given];
  const columns = allColumns.filter((column) => rows.some((row) => !isEmpty(column.value(row))));
  const classes = columns.map((column) => (rows.some((row) => typeof column.value(row) === "number") ? "number" : ""));
  const body = element("tbody", {});
  const more = element("button", {}, `Show all ${rows.length} rows`);
  more.hidden = rows.length <= ROWS_AT_FIRST;

  function draw() {
    body.replaceChildren();
    for (const row of more.hidden ? rows : rows.slice(0, ROWS_AT_FIRST)) {
      const cells = columns.map((column, i) => {
        const text = textOf(column.value(row), column.digits);
        return element("td", { class: classes[i], title: text }, column.show?.(row) ?? text);
      });
      body.append(element("tr", {}, ...cells));
    }
  }

  const titles = columns.map((column, i) => {
    const button = element("button", { class: "plain" }, column.title);
    const title = element("th", { class: classes[i] }, button);
    title.onclick = () => {
      const direction = title.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of titles) other.removeAttribute("aria-sort");
      title.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      rows.sort((a, b) => order(column.value(a), column.value(b), direction));
      draw();
    };
    return title;
  });
  more.onclick = () => {
    more.hidden = true;
    draw();
  };
  draw();
  const head = element("thead", {}, element("tr", {}, ...titles));
  return element("div", { class: "scroll" }, element("table", { id, class: "sortable" }, head, body), more);
}

/**
 * @param {string} label
 * @param {string[]} choices
 * @param {number} chosen
 * @returns {[HTMLElement, HTMLSelectElement]} the label, and the menu that is inside it
 */
function menu(label, choices, chosen) {
  const select = document.createElement("select");
  select.append(...choices.map((choice) => element("option", {}, choice)));
  select.selectedIndex = chosen;
  return [element("label", {}, `${label} `, select), select];
}
