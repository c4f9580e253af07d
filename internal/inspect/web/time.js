import { byId, colour, fixed, setText, sum } from "./dom.js";
import { table } from "./table.js";
import uPlot from "./third_party/uPlot.esm.js";

/** @import { Game, Report } from "./api.js" */

/** @typedef {{name: string, system: boolean, mean: number, most: number, share: number}} Part */

/** The foot of the chart, in milliseconds. Its scale is logarithmic, since a tick is often a hundredth of its budget. */
const FLOOR = 0.01;

/** @param {number} budget */
function newChart(budget) {
  const frame = byId("time-chart");
  const axis = { stroke: colour("dim"), grid: { stroke: colour("line"), width: 1 }, ticks: { show: false } };
  /** @param {string} name */
  const bars = (name) => ({
    fill: colour(name),
    width: 0,
    paths: uPlot.paths.bars?.({ size: [1] }),
    points: { show: false },
  });
  const chart = new uPlot(
    {
      width: frame.clientWidth,
      height: frame.clientHeight,
      legend: { show: false },
      cursor: { show: false },
      scales: {
        x: { time: false },
        y: { distr: 3, range: (_chart, _least, most) => [FLOOR, Math.max(2 * budget, most)] },
      },
      axes: [
        { ...axis, size: 22, gap: 2, values: (_chart, seconds) => seconds.map((s) => `${s} s`) },
        {
          ...axis,
          size: 62,
          splits: () => [0.01, 0.1, 1, budget],
          filter: (_chart, splits) => splits,
          values: (_chart, splits) => splits.map((ms) => `${Number(ms.toPrecision(3))} ms`),
        },
      ],
      series: [
        {},
        bars("engine"),
        bars("system"),
        { stroke: colour("bad"), dash: [5, 4], points: { show: false } },
      ],
    },
    [[], [], [], []],
    frame,
  );
  new ResizeObserver(() => chart.setSize({ width: frame.clientWidth, height: frame.clientHeight })).observe(
    frame,
  );
  return chart;
}

/** Returns a function that shows a report's tick times. @param {Game} game */
export function timePanel(game) {
  const budget = 1000 / game.TickRate;
  const chart = newChart(budget);
  /** @type {import("./table.js").Column<Part>[]} */
  const columns = [
    { title: "Engine pass or game system", text: (part) => part.name },
    {
      title: "",
      width: 96,
      share: (part) => part.share,
      colour: (p) => `var(--${p.system ? "system" : "engine"})`,
    },
    { title: "Mean µs", width: 68, style: "number", text: (p) => fixed(p.mean, 1) },
    { title: "Most µs", width: 68, style: "number", text: (p) => fixed(p.most), rank: (p) => p.most },
  ];
  const show = table("time-table", columns);

  /** @param {Report} report */
  return ({ Timings }) => {
    const ticks = Timings[0].Micros.length;
    if (ticks === 0) return;
    /** @param {Report["Timings"]} parts */
    const millis = (parts) =>
      Array.from({ length: ticks }, (_, i) => sum(parts.map((t) => t.Micros[i])) / 1000);
    const [whole, systems] = [millis(Timings), millis(Timings.filter((t) => t.System))];
    chart.setData([
      whole.map((_, i) => (i + 1 - ticks) / game.TickRate),
      whole.map((ms) => Math.max(ms, FLOOR)),
      systems.map((ms) => Math.max(ms, FLOOR)),
      whole.map(() => budget),
    ]);

    const mean = sum(whole) / ticks;
    const most = fixed(Math.max(...whole), 2);
    setText(
      byId("time-note"),
      `mean ${fixed(mean, 2)} ms, ${fixed((100 * mean) / budget, 1)}% of ${fixed(budget, 1)} ms · most ${most} ms`,
    );
    const largest = Math.max(...Timings.map((t) => sum(t.Micros)), 1);
    show(
      Timings.map(({ Name, System, Micros }) => ({
        name: Name,
        system: System,
        mean: sum(Micros) / ticks,
        most: Math.max(...Micros),
        share: sum(Micros) / largest,
      })).sort((a, b) => b.mean - a.mean),
    );
  };
}
