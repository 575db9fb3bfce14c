// The plots. Chart.js draws all but the heat map, which is a table.

/**
 * @param {string} name
 * @returns {string}
 */
function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * @param {Result} result
 * @returns {string}
 */
function configText(result) {
  return Object.entries(result.config)
    .map(([name, value]) => `${name}=${value}`)
    .join(" ");
}

/**
 * @param {number} bytes
 * @returns {string}
 */
function sizeText(bytes) {
  const power = Math.max(0, Math.min(4, Math.floor(Math.log10(bytes) / 3)));
  return `${textOf(bytes / 1000 ** power)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/**
 * @param {string} title
 * @param {object} [more]
 * @returns {object}
 */
function axis(title, more) {
  return { type: "linear", title: { display: true, text: title }, ...more };
}

/**
 * A logarithmic axis with a tick at these multiples of each power of ten.
 * @param {string} title
 * @param {(value: number) => string} text
 * @param {number[]} multiples
 * @returns {object}
 */
function logAxis(title, text, multiples) {
  /** @param {number} value */
  function callback(value) {
    const leading = Number(value.toExponential(3).slice(0, 5));
    return multiples.includes(leading) ? text(value) : null;
  }
  return axis(title, { type: "logarithmic", ticks: { callback, autoSkip: false } });
}

/**
 * Times that span a wide range get a logarithmic axis, or the good ones would all lie on one line.
 * @param {Point[]} points
 * @returns {object}
 */
function timeAxis(points) {
  const least = points.reduce((low, point) => Math.min(low, point.y), Infinity);
  const isWide = least > 0 && points.some((point) => point.y > 5 * least);
  return isWide
    ? { ...logAxis("us", (value) => textOf(value), [1, 2, 5]), min: 0.8 * least }
    : axis("us", { grace: "5%" });
}

/**
 * @param {string} label
 * @param {Point[]} data
 * @param {string} name of its colour
 * @param {object} [more]
 * @returns {object[]} the series, unless it is empty
 */
function series(label, data, name, more) {
  const look = { backgroundColor: `${colour(name)}b0`, borderColor: colour(name), borderWidth: 1 };
  return data.length ? [{ label, data, pointRadius: 3.5, ...look, ...more }] : [];
}

/**
 * @param {string} title for those who cannot see it
 * @param {object[]} datasets
 * @param {{x: object, y: object}} scales
 * @param {boolean} hasLegend
 * @returns {HTMLElement}
 */
function plot(title, datasets, scales, hasLegend) {
  const canvas = document.createElement("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", title);
  const box = element("div", { class: "plot" }, canvas);
  const options = {
    animation: false,
    maintainAspectRatio: false,
    scales,
    /** @type {(event: unknown, hits: {element: {$context: {raw: Point}}}[]) => void} */
    onClick: (_, hits) => {
      const kernel = hits.map((hit) => hit.element.$context.raw.kernel).find(Boolean);
      if (kernel) location.hash = `kernel-${kernel.position}`;
    },
    plugins: {
      legend: { display: hasLegend, labels: { usePointStyle: true, boxHeight: 7 } },
      tooltip: { callbacks: { label: (/** @type {{raw: Point}} */ item) => item.raw.label } },
    },
  };
  // A chart takes its size from the page, so it waits until its box is there.
  queueMicrotask(() => new Chart(canvas, { type: "scatter", data: { datasets }, options }));
  return box;
}

/**
 * @param {View} view
 * @returns {HTMLElement | undefined} unless no kernel has both bytes and a time
 */
function bandwidthPlot(view) {
  /** @type {(bytes: number, us: number, name: string, kernel?: Kernel) => Point} */
  const point = (bytes, us, name, kernel) => {
    const y = bytes / us / 1e3;
    return { x: bytes, y, kernel, label: `${name}: ${sizeText(bytes)}, ${textOf(us)} us, ${textOf(y)} GB/s` };
  };
  /** @type {(timeOf: (kernel: Kernel) => number | undefined) => Point[]} */
  const points = (timeOf) =>
    view.kernels.flatMap((kernel) => {
      const us = timeOf(kernel);
      return kernel.bytes && us ? [point(kernel.bytes, us, kernel.name, kernel)] : [];
    });
  const now = points((kernel) => kernel.now_us);
  if (!now.length) return undefined;
  const best = points((kernel) => (kernel.best_us === kernel.now_us ? undefined : kernel.best_us));
  const floor = view.floor.map((one) => point(one.bytes, one.time_us, "floor"));
  const datasets = [
    ...series("now", now, "now"),
    ...series("with its best config", best, "best", { pointStyle: "triangle", pointRadius: 5 }),
    ...series("floor", floor, "limit", { showLine: true, borderWidth: 2, pointRadius: 2 }),
  ];
  const scales = { x: logAxis("bytes a call", sizeText, [1]), y: axis("GB/s", { min: 0 }) };
  const box = plot("Bandwidth against size", datasets, scales, true);
  box.classList.add("tall");
  return box;
}

/**
 * @param {Kernel} kernel
 * @param {(result: Result, index: number) => number} xOf
 * @returns {{points: Point[], datasets: object[]}} a point for each timed config
 */
function configSeries(kernel, xOf) {
  const points = kernel.results.flatMap((result, i) => {
    const label = `${configText(result)}: ${textOf(result.time_us)} us`;
    return result.time_us === undefined ? [] : [{ x: xOf(result, i), y: result.time_us, label, result }];
  });
  const best = points.filter((point) => point.result.is_best);
  const defaults = points.filter((point) => point.result.is_default);
  const datasets = [
    ...series("best", best, "best", { pointStyle: "triangle", pointRadius: 8 }),
    ...series("default", defaults, "limit", { pointStyle: "rect", pointRadius: 7 }),
    ...series("configs", points, "now", { pointRadius: points.length > 300 ? 1.5 : 2.5, borderWidth: 0 }),
  ];
  return { points, datasets };
}

/**
 * @param {Kernel} kernel
 * @param {Param} param
 * @returns {HTMLElement}
 */
function paramPlot(kernel, param) {
  // Spread by the golden ratio, so that configs with the same value do not hide each other.
  const { points, datasets } = configSeries(
    kernel,
    (result, i) => param.values.indexOf(result.config[param.name]) + (((i * 0.618) % 1) - 0.5) * 0.4,
  );
  const x = axis(param.name, {
    min: -0.5,
    max: param.values.length - 0.5,
    afterBuildTicks: (/** @type {{ticks: object[]}} */ scale) => {
      scale.ticks = param.values.map((_, value) => ({ value }));
    },
    ticks: { callback: (/** @type {number} */ value) => param.values[value] },
  });
  return plot(`Time by ${param.name}`, datasets, { x, y: timeAxis(points) }, false);
}

/**
 * @param {Kernel} kernel
 * @returns {HTMLElement}
 */
function progressPlot(kernel) {
  const { points, datasets } = configSeries(kernel, (_, i) => i + 1);
  /** @type {Point[]} */
  const steps = [];
  for (const point of points) {
    if (!steps.length || point.y < steps[steps.length - 1].y) steps.push(point);
  }
  steps.push({ ...steps[steps.length - 1], x: kernel.results.length });
  const look = { showLine: true, stepped: true, borderWidth: 2, pointRadius: 0, order: -1 };
  datasets.push(...series("fastest so far", steps, "best", look));
  const x = axis("configs tried", {
    min: 0,
    max: kernel.results.length + 1,
    ticks: { precision: 0, includeBounds: false },
  });
  return plot("Progress", datasets, { x, y: timeAxis(points) }, true);
}

/**
 * @param {Kernel} kernel
 * @param {Param} down
 * @param {Param} across
 * @returns {HTMLElement} the fastest config for each pair of values
 */
function heatMap(kernel, down, across) {
  /** @type {(result: Result) => number} */
  const timeOf = (result) => result.time_us ?? Infinity;
  /** @type {Map<string, Result>} */
  const fastest = new Map();
  for (const result of [...kernel.results].sort((a, b) => order(a.time_us, b.time_us, 1))) {
    const place = JSON.stringify([result.config[down.name], result.config[across.name]]);
    if (!fastest.has(place)) fastest.set(place, result);
  }
  const least = timeOf([...fastest.values()][0]);

  /** @type {(result?: Result) => HTMLElement} */
  function cell(result) {
    if (!result) return element("td", {});
    const title = `${configText(result)}: ${result.status}`;
    if (result.time_us === undefined) return element("td", { class: "faint", title }, "×");
    // The same colours on every map: from the fastest to twice as slow.
    const slowness = Math.sqrt(Math.min(1, Math.log2(result.time_us / least) || 0));
    const style = `background: hsl(${150 - 135 * slowness}, 65%, ${86 - 22 * slowness}%)`;
    return element("td", { class: slowness ? "timed" : "timed best", style, title }, textOf(result.time_us, 2));
  }

  const titles = across.values.map((value) => element("th", {}, value));
  const rows = down.values.map((row) => {
    const cells = across.values.map((column) => cell(fastest.get(JSON.stringify([row, column]))));
    return element("tr", {}, element("th", {}, row), ...cells);
  });
  const corner = element("th", { class: "faint" }, `${down.name} ↓  ${across.name} →`);
  return element("table", { class: "heat" }, element("tr", {}, corner, ...titles), ...rows);
}
