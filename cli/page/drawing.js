// What the charts have in common.
import { svg } from "./dom.js";

/** Round values from `low` to `high`. @param {number} low @param {number} high @param {number} most */
export function ticks(low, high, most) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = power * ([1, 2, 5].find((factor) => (high - low) / (power * factor) <= most) ?? 10);
  const values = [];
  for (let i = Math.ceil(low / step); i * step <= high && values.length <= most; i++) values.push(i * step);
  return values;
}

export const tickLabel = (/** @type {number} */ value) => (value || 0).toLocaleString("en-US", { maximumFractionDigits: 5 });

/** A picture that is drawn again at each new width. @param {string} label @param {(width: number) => [number, Element[]]} draw */
export function picture(label, draw) {
  const node = svg("svg", { role: "img", "aria-label": label });
  let drawnWidth = 0;
  const redraw = () => {
    drawnWidth = node.clientWidth;
    const [height, parts] = draw(Math.max(drawnWidth, 280));
    node.setAttribute("height", String(height));
    node.replaceChildren(...parts);
  };
  new ResizeObserver(() => node.clientWidth !== drawnWidth && requestAnimationFrame(redraw)).observe(node);
  return { node, redraw };
}

export const whisker = (/** @type {number} */ from, /** @type {number} */ to, /** @type {number} */ y) =>
  svg("path", { class: "whisker", d: `M${from},${y - 4}v8M${from},${y}H${to}M${to},${y - 4}v8` });

/** Takes out the middle of a text that would be wider than so many pixels. @param {string} text @param {number} width */
export function fitted(text, width) {
  const half = Math.max(Math.floor(width / 14), 2);
  return text.length <= 2 * half ? text : `${text.slice(0, half - 1)}\u2026${text.slice(-half)}`;
}
