// What each of the largest gaps is made of. Times are in ms.
import { hint, svg } from "./dom.js";
import { fitted, picture, whisker } from "./drawing.js";
import { signed, sum } from "./numbers.js";

/** @param {{terms: string[], rows: {name: string, terms: number[], chance: number | null}[]}} data */
export function ledgerChart(data) {
  const chart = picture("Each process's gap, term by term", (width) => {
    const parts = [];
    const [start, span] = [86, width - 86 - 90];
    let y = 0;
    for (const row of data.rows) {
      const largest = Math.max(...row.terms.map(Math.abs), 2 * (row.chance ?? 0), 1e-6);
      const x = (/** @type {number} */ value) => start + span / 2 + ((value / largest) * span) / 2;
      parts.push(svg("text", { class: "name", x: 0, y: (y += 24) }, `${fitted(row.name, width - 110)}: ${signed(sum(row.terms))} ms`));
      row.terms.forEach((value, term) => {
        const isPlacement = term === row.terms.length - 1;
        if (Math.abs(value) < 0.005 && !isPlacement) return;
        y += 19;
        parts.push(
          svg("text", { x: 12, y }, data.terms[term]),
          svg("line", { class: "grid", x1: x(0), x2: x(0), y1: y - 14, y2: y + 5 }),
          svg("rect", { class: value > 0 ? "filled" : "usage", x: Math.min(x(0), x(value)), width: Math.abs(x(value) - x(0)), y: y - 11, height: 13 }),
          svg("text", { x: width, y, "text-anchor": "end" }, signed(value)));
        if (isPlacement && row.chance) parts.push(whisker(x(-2 * row.chance), x(2 * row.chance), y - 4.5));
      });
    }
    return [y + 10, parts];
  });
  return [hint("Bars to the right add to Weight, and bars to the left take from it. The whisker is two sd of chance. Each process has its own scale."), chart.node];
}
