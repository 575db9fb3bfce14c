// The plots that hold kernels against something else: a job's other variants, and the GPU's roofline.

const POINT_STYLES = ["circle", "triangle", "rect", "rectRot", "star"];
const LINE_COLOURS = ["now", "best", "limit", "faint"];

/**
 * @param {Job} job
 * @param {Kernel[]} kernels
 * @returns {HTMLElement}
 */
function variantPlot(job, kernels) {
  const bySize = [...job.points].sort((a, b) => a.size - b.size);
  const points = bySize.flatMap(({ line, size, position }) => {
    const kernel = kernels.find((one) => one.position === position);
    if (!kernel?.best_us) return [];
    const share = kernel.of_baseline ? `, ${textOf(100 * kernel.of_baseline, 1)}% of ${job.baseline}'s speed` : "";
    const label = `${line}, ${kernel.shape}: ${textOf(kernel.best_us)} us${share}`;
    return [{ x: size, y: kernel.best_us, line, kernel, label }];
  });
  const lines = [...new Set(job.points.map((point) => point.line))];
  const datasets = lines.flatMap((line, i) => {
    const look = { showLine: true, borderWidth: 2, pointRadius: 4, pointStyle: POINT_STYLES[i % POINT_STYLES.length] };
    const own = points.filter((point) => point.line === line);
    return series(line, own, LINE_COLOURS[i % LINE_COLOURS.length], look);
  });
  const scales = { x: logAxis(job.size, (value) => textOf(value), [1, 2, 5]), y: timeAxis(points) };
  return plot(`Variants of ${job.name}`, datasets, scales, true);
}

/**
 * @param {View} view
 * @returns {Node[]}
 */
function variants(view) {
  return view.jobs.flatMap((job) => [
    element("h2", {}, `Variants of ${job.name}`),
    caption(`The time of each variant's best config at each size. The baseline is ${job.baseline}.`),
    variantPlot(job, view.kernels),
  ]);
}

/**
 * A roof rises with the bandwidth of memory until it meets the rate of arithmetic.
 * @param {Ceiling} ceiling
 * @param {number} tbps the bandwidth, in TB/s
 * @param {number[]} intensities of the kernels, in flops a byte
 * @returns {Point[]}
 */
function roof(ceiling, tbps, intensities) {
  const ridge = ceiling.tflops / tbps;
  const label = `${ceiling.unit}: ${textOf(1000 * tbps)} GB/s, ${textOf(ceiling.tflops)} TFLOP/s`;
  const corners = [Math.min(ridge, ...intensities) / 2, ridge, Math.max(ridge, ...intensities) * 2];
  return corners.map((x) => ({ x, y: Math.min(ceiling.tflops, x * tbps), label }));
}

/**
 * @param {View} view
 * @returns {Node[]}
 */
function roofline(view) {
  const points = view.kernels.flatMap((kernel) => {
    if (!kernel.rates) return [];
    const { tflops, gbps } = kernel.rates;
    const label = `${kernel.name} ${kernel.shape}: ${textOf(tflops)} TFLOP/s, ${textOf(gbps)} GB/s`;
    return [{ x: (1000 * tflops) / gbps, y: tflops, kernel, label }];
  });
  if (!points.length) return [];
  const largest = view.floor.at(-1);
  const intensities = points.map((point) => point.x);
  const roofs = view.ceilings.flatMap((ceiling, i) => {
    const corners = largest ? roof(ceiling, largest.bytes / largest.time_us / 1e6, intensities) : [];
    const look = { showLine: true, borderWidth: 2, pointRadius: 0, borderDash: i ? [2 * i, 4] : [] };
    return series(`${ceiling.unit} roof`, corners, "limit", look);
  });
  const scales = {
    x: logAxis("flops a byte", (value) => textOf(value), [1, 2, 5]),
    y: logAxis("TFLOP/s", (value) => textOf(value), [1, 2, 5]),
  };
  const box = plot("Roofline", [...series("kernels", points, "now", { pointRadius: 5 }), ...roofs], scales, true);
  box.classList.add("tall");
  const meaning = roofs.length
    ? "A roof is what this GPU was measured to allow: its bandwidth at the largest size, then its rate of arithmetic in one type."
    : "These results hold no ceilings. A run on a GPU with --html measures them.";
  return [element("h2", {}, "Roofline"), caption(`Each kernel is shown with its best config. ${meaning}`), box];
}
