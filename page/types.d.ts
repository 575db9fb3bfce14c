// What lua/kscript/report/html.lua gives the page.

interface Result {
  config: Record<string, string>;
  status: string;
  is_default: boolean;
  is_best: boolean;
  time_us?: number;
  interval_us?: number[];
  /** One for each of its kernel's fields. */
  values: (number | null)[];
}

interface Field {
  title: string;
  digits?: number;
}

interface Param {
  name: string;
  values: string[];
}

interface Kernel {
  position: number;
  name: string;
  key: string;
  shape: string;
  calls: number;
  in_model_us?: number;
  notes: string[];
  params: Param[];
  fields: Field[];
  results: Result[];
  bytes?: number;
  outcome?: string;
  now_us?: number;
  best_us?: number;
  limit_us?: number;
  tuning_us?: number;
  win_us?: number;
  of_baseline?: number;
  /** Of its best config, if it has both bytes and flops. */
  rates?: { gbps: number; tflops: number };
}

interface Job {
  name: string;
  baseline: string;
  /** The names in its shape whose product is a point's size. */
  size: string;
  /** A point's position is its kernel's. */
  points: { line: string; size: number; position: number }[];
}

interface Ceiling {
  unit: string;
  tflops: number;
}

type Cell = string | number | boolean | null | undefined;

interface View {
  summary: string;
  /** Paragraphs on what the picks gain in their program. */
  program: string[];
  warnings: string[];
  kernels: Kernel[];
  floor: { bytes: number; time_us: number }[];
  ceilings: Ceiling[];
  jobs: Job[];
  columns: string[];
  rows: Cell[][];
}

interface Column<Row> {
  title: string;
  /** What it is sorted by, and shows unless it has `show`. */
  value: (row: Row) => Cell;
  show?: (row: Row) => Node | string;
  digits?: number;
}

interface Point {
  x: number;
  y: number;
  label: string;
  kernel?: Kernel;
}

declare class Chart {
  constructor(canvas: HTMLCanvasElement, settings: object);
  static defaults: { color: string; borderColor: string };
  static getChart(canvas: HTMLCanvasElement): Chart | undefined;
  destroy(): void;
}
