// The runs that diff compared. Times are in ms.
import { hint, svg } from "./dom.js";
import { picture, tickLabel, ticks, whisker } from "./drawing.js";
import { number, signed } from "./numbers.js";

/**
 * @typedef {{file: string, time: number, isJudged: boolean}} ComparedRun
 * @param {{rows: {name: string, base: ComparedRun[], new: ComparedRun[], baseMean: number, newMean: number,
 *                 lower: number | null, upper: number | null, threshold: number | null}[]}} data
 */
export function runsChart(data) {
  const chart = picture("Each run's time, by side", (width) => [data.rows.length * 104, data.rows.flatMap((row, index) => {
    const y = index * 104;
    const [lower, upper, limit] = [row.lower, row.upper, row.threshold].map((change) => row.baseMean + (change ?? 0));
    const values = [...[...row.base, ...row.new].map((run) => run.time), lower, upper, limit];
    const room = (Math.max(...values) - Math.min(...values)) / 20 || 1;
    const [low, high] = [Math.min(...values) - room, Math.max(...values) + room];
    const x = (/** @type {number} */ value) => 56 + ((value - low) / (high - low)) * (width - 80);
    /** @param {ComparedRun[]} side @param {string} look @param {number} cy */
    const dots = (side, look, cy) => side.map((run) =>
      svg("circle", { class: run.isJudged ? look : "aside", cx: x(run.time), cy, r: 5 }, svg("title", {}, `${run.file}: ${number(run.time)} ms`)));
    return [
      svg("text", { class: "name", x: 0, y: y + 16 }, `${row.name}: ${signed(row.newMean - row.baseMean)} ms`),
      svg("text", { x: 12, y: y + 39 }, "base"), svg("text", { x: 12, y: y + 59 }, "new"),
      ...ticks(low, high, width / 130).flatMap((value) => [
        svg("line", { class: "grid", x1: x(value), x2: x(value), y1: y + 24, y2: y + 80 }),
        svg("text", { x: x(value), y: y + 93, "text-anchor": "middle" }, tickLabel(value)),
      ]),
      ...(row.threshold === null ? [] : [svg("line", { class: "weight", x1: x(limit), x2: x(limit), y1: y + 24, y2: y + 80 })]),
      ...dots(row.base, "run host0", y + 35), ...dots(row.new, "run host1", y + 55),
      ...(row.lower === null ? [] : [whisker(x(lower), x(upper), y + 71)]),
    ];
  })]);
  return [hint("Each dot is a run, in ms; a hollow one is set aside. The whisker is the base mean plus the 95% bounds of the change, and the dashed line is the base mean plus the threshold."), chart.node];
}
