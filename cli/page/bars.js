// A bar for each trace of a batch, and perhaps a budget.
import { hint, svg } from "./dom.js";
import { fitted, picture, tickLabel } from "./drawing.js";
import { number } from "./numbers.js";

/**
 * @typedef {{name: string, value?: number, weight?: number, state?: string, result?: string}} Bar
 * @param {{rows: Bar[], unit: string, limit?: number}} data
 */
export function barChart({ rows, unit, limit }) {
  const [top, pitch] = [limit === undefined ? 0 : 18, 38];
  const longest = Math.max(1e-6, limit ?? 0, ...rows.flatMap((row) => [row.value ?? 0, row.weight ?? 0]));
  const chart = picture("A bar for each trace", (width) => {
    const x = (/** @type {number} */ value) => 1 + (value / longest) * (width - 4);
    const parts = rows.flatMap(({ name, value, weight, state, result }, index) => {
      const y = top + index * pitch;
      const figure = value !== undefined ? number(value) + unit : weight !== undefined ? `${number(weight)} ms of Weight` : "no figure";
      const note = result ? ` \u2013 ${result}` : "";
      return [
        svg("text", { class: "name", x: 0, y: y + 13 }, `${fitted(name, width - 7 * (figure + note).length)}: ${figure}`,
          svg("tspan", { class: state ?? "" }, note)),
        ...(value === undefined ? [] : [svg("rect", { class: `usage ${state ?? ""}`, x: 1, y: y + 18, width: x(value) - 1, height: 12 })]),
        ...(weight === undefined ? [] : [svg("line", { class: "weight", x1: 1, x2: x(weight), y1: y + 24, y2: y + 24 })]),
      ];
    });
    if (limit !== undefined) {
      const anchor = x(limit) > width / 2 ? "end" : "start";
      parts.push(
        svg("path", { class: "limit", d: rows.map((_, index) => `M${x(limit)},${top + index * pitch + 15}v18`).join("") }),
        svg("text", { class: "name", x: x(limit), y: 12, "text-anchor": anchor }, `Budget: ${tickLabel(limit)}${unit}`));
    }
    return [top + rows.length * pitch, parts];
  });
  return [hint(limit === undefined ? "The bar is CPU Usage, and the dashed line is Weight." : "The bar is what the budget covers, and the upright line is the budget."), chart.node];
}
