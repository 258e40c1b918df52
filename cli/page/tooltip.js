// The page's one tooltip, which follows the pointer and stays inside the window.
import { html } from "./dom.js";
import { clamp } from "./numbers.js";

/** @typedef {{text: string, value?: string, colour?: string}} Line */

const TIP_DISTANCE = 14;
const tooltip = html("div", { class: "tip", hidden: "" });
document.body.append(tooltip);

export function hideTooltip() {
  tooltip.hidden = true;
}

/** @param {MouseEvent} event @param {Line[]} lines Without any, it is hidden. */
export function showTooltip({ clientX, clientY }, lines) {
  tooltip.hidden = lines.length === 0;
  tooltip.replaceChildren(...lines.map(({ text, value = "", colour }) =>
    html("div", {}, html("span", colour ? { class: "swatch", style: colour } : {}, text), html("b", {}, value))));
  const place = (/** @type {number} */ at, /** @type {number} */ size, /** @type {number} */ room) =>
    clamp(at + TIP_DISTANCE + size <= room ? at + TIP_DISTANCE : at - TIP_DISTANCE - size, 0, room);
  tooltip.style.translate = `${place(clientX, tooltip.offsetWidth, document.documentElement.clientWidth)}px ${place(clientY, tooltip.offsetHeight, innerHeight)}px`;
}

addEventListener("scroll", hideTooltip, true);
