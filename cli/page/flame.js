// A flame graph of the frames that cli/page/flame_graph.c wrote, with one side's Weight or two.
import { colourOf } from "./colours.js";
import { button, hint, html } from "./dom.js";
import { MILLISECOND, milliseconds, number, percentChange, signed, sum } from "./numbers.js";
import { hideTooltip, showTooltip } from "./tooltip.js";
import { changeView, searchBox, viewValue, watchView } from "./view.js";

/**
 * @typedef {object} Frame
 * @property {number} index
 * @property {string} name
 * @property {string} module Empty for the root, a process, and what is left out.
 * @property {boolean} isLeftOut It stands for its parent's small callees.
 * @property {Frame | null} parent
 * @property {Frame[]} children
 * @property {number[]} weights By side, with its callees'.
 * @property {number} size Their sum.
 * @property {"" | "match" | "above-match" | "below-match"} search
 */

const FRAME_HEIGHT = 20;
const NARROWEST_FRAME = 2; // in pixels
const NARROWEST_NAMED_FRAME = 24;
const MOST_DRAWN_FRAMES = 2500;
/** @type {Record<string, string>} */
const CHANGE_MARKS = { grew: "\u25B2 ", shrank: "\u25BC " };

/** @param {{frames: number[], names: string[][]}} data `frames` has a parent and a name's number for each. */
function readFrames(data) {
  /** @type {Frame[]} */
  const frames = [{ index: 0, name: "All", module: "", isLeftOut: false, parent: null, children: [], weights: [], size: 0, search: "" }];
  for (let at = 0; at < data.frames.length; at += 2) {
    const [parent, nameNumber] = [frames[data.frames[at]], data.frames[at + 1]];
    const [name, module = ""] = nameNumber === 0 ? ["(small callees)"] : data.names[nameNumber - 1];
    frames.push({ index: frames.length, name, module, isLeftOut: nameNumber === 0, parent, children: [], weights: [], size: 0, search: "" });
    parent.children.push(frames[frames.length - 1]);
  }
  return frames;
}

/**
 * The whole name of a module or a function finds just that, and other text any that has it.
 * @param {string[][]} names @param {string} query
 * @returns {[(frame: Frame) => boolean, string]} With what is matched, in words.
 */
function matcherFor(names, query) {
  const code = names.filter((entry) => entry.length > 1);
  const [, unnamed] = /^(.+)!0x[\da-f]+$/.exec(query) ?? [];
  const modules = new Set(code.map(([, module]) => module).filter((module) => module.toLowerCase() === (unnamed ?? query)));
  const whole = code.filter(([name]) => name.toLowerCase() === query);
  if (modules.size > 0 && !(unnamed && whole.length > 0)) {
    const intro = unnamed ? "Code without symbols is shown by module. " : "";
    return [(frame) => modules.has(frame.module), `${intro}Stacks with a frame in the module ${[...modules][0]}`];
  }
  const found = new Set((whole.length > 0 ? whole : code.filter(([name]) => name.toLowerCase().includes(query))).map(([name]) => name));
  return [(frame) => frame.module !== "" && found.has(frame.name), "Stacks with a match"];
}

/** Sets each frame's `search`. Returns the outermost matches, and the left-out frames that could hold more. @param {Frame[]} frames @param {(frame: Frame) => boolean} matches */
function searchFrames(frames, matches) {
  const [outermost, unsearched] = /** @type {Frame[][]} */ ([[], []]);
  for (const frame of frames) {
    const isBelow = frame.parent?.search === "match" || frame.parent?.search === "below-match";
    frame.search = frame.size > 0 && matches(frame) ? "match" : isBelow ? "below-match" : "";
    if (!isBelow && frame.search) outermost.push(frame);
    if (!isBelow && frame.isLeftOut && frame.size > 0) unsearched.push(frame);
  }
  for (const frame of outermost) {
    for (let above = frame.parent; above && !above.search; above = above.parent) above.search = "above-match";
  }
  return { outermost, unsearched };
}

/** @param {number[]} weights @param {Frame} root */
function describeWeights(weights, root) {
  const [first, second] = weights;
  if (weights.length === 1) return `${milliseconds(first)}, ${number((100 * first) / (root.size || 1), 1)}% of all`;
  const percent = first > 0 ? ` (${percentChange((100 * (second - first)) / first)})` : "";
  return `base ${milliseconds(first)}, new ${milliseconds(second)}, change ${signed((second - first) / MILLISECOND)} ms${percent}`;
}

/** The colour of a frame: by its module, or by how it changed. @param {Frame} frame */
function lookOf({ weights, size, module, name, parent, isLeftOut }) {
  if (weights.length === 1) return !parent || isLeftOut ? { tone: "", style: "" } : { tone: "tinted", style: colourOf(module || name) };
  const change = weights[1] - weights[0];
  return { tone: Math.abs(change) <= size / 40 ? "" : change > 0 ? "grew" : "shrank", style: "" };
}

/** Where each frame goes when `zoomed` fills the width. @param {Frame} zoomed @param {number} width */
function layOutFrames(zoomed, width) {
  /** @type {{frame: Frame, start: number, share: number, depth: number}[]} */
  const boxes = [];
  for (let frame = /** @type {Frame | null} */ (zoomed); frame; frame = frame.parent) boxes.unshift({ frame, start: 0, share: 1, depth: 0 });
  boxes.forEach((box, depth) => (box.depth = depth));
  for (let at = boxes.length - 1; at < boxes.length; at++) {
    let { start } = boxes[at];
    const wide = boxes[at].frame.children.filter((frame) => (frame.size / zoomed.size) * width >= NARROWEST_FRAME);
    for (const frame of wide.sort((a, b) => b.size - a.size)) {
      boxes.push({ frame, start, share: frame.size / zoomed.size, depth: boxes[at].depth + 1 });
      start += frame.size / zoomed.size;
    }
  }
  // A callee is never wider than its caller, so leaving out the narrowest leaves no frame without one.
  const least = boxes.length > MOST_DRAWN_FRAMES ? boxes.map((box) => box.share).sort((a, b) => b - a)[MOST_DRAWN_FRAMES] : 0;
  return boxes.filter((box) => box.share > least || box.share === 1);
}

export class FlameGraph {
  /** @param {{frames: number[], names: string[][]}} data @param {string} explanation */
  constructor(data, explanation) {
    this.names = data.names;
    this.frames = readFrames(data);
    for (const [name, module] of data.names) colourOf(module ?? name); // so that no colour depends on the view
    this.rows = 0;
    this.graph = html("div", { class: "frames" });
    this.graph.addEventListener("pointermove", (event) => {
      const frame = this.frames[Number(/** @type {HTMLElement} */ (event.target).dataset.frame)];
      showTooltip(event, frame ? [{ text: frame.name }, { text: describeWeights(frame.weights, this.frames[0]) }] : []);
    });
    this.graph.addEventListener("pointerleave", hideTooltip);
    this.found = html("span", { role: "status" });
    this.readout = html("p", { class: "readout zoomed", role: "status" });
    this.nodes = [
      hint(`Callers are above their callees. Choose a frame to zoom, which brings out narrower ones. ${explanation}`),
      html("div", { class: "controls" }, searchBox("Search functions and modules", "find"), button("Reset zoom", () => changeView({ frame: null })), this.found),
      this.readout, html("div", { class: "flame" }, this.graph),
    ];
    watchView(["find", "frame"], () => this.draw());
  }

  /** @param {Float64Array[]} sides The Weight of the stacks that end in each frame. It adds the callees' to these, in place. */
  show(sides) {
    for (const frame of this.frames.toReversed()) {
      frame.weights = sides.map((own) => own[frame.index]);
      frame.size = sum(frame.weights);
      if (frame.parent) for (const own of sides) own[frame.parent.index] += own[frame.index];
    }
    this.rows = 0;
    this.draw();
  }

  search() {
    const query = viewValue("find").trim().toLowerCase();
    const [root] = this.frames;
    const [matches, what] = query ? matcherFor(this.names, query) : [() => false, ""];
    const { outermost, unsearched } = searchFrames(this.frames, matches);
    const totalOf = (/** @type {Frame[]} */ frames) => root.weights.map((_, side) => sum(frames.map((frame) => frame.weights[side])));
    this.graph.classList.toggle("searched", query !== "");
    this.found.textContent = !query ? "" : (outermost.length ? `${what}: ${describeWeights(totalOf(outermost), root)}. Pale frames lead to one.` : "No frame matches.")
      + (unsearched.length ? ` There may be more in the small callees that the page leaves out: ${describeWeights(totalOf(unsearched), root)}.` : "");
  }

  draw() {
    const [root] = this.frames;
    let zoomed = this.frames[Number(viewValue("frame"))] ?? root;
    while (zoomed.parent && zoomed.size === 0) zoomed = zoomed.parent;
    const hadFocus = this.graph.contains(document.activeElement);
    const width = this.graph.clientWidth || innerWidth;
    const boxes = root.size > 0 ? layOutFrames(zoomed, width) : [];
    this.search();
    this.readout.replaceChildren(...(root.size > 0 ? [html("b", {}, zoomed.name), html("span", {}, ` ${describeWeights(zoomed.weights, root)}`)] : ["Nothing was sampled."]));
    this.graph.replaceChildren(...boxes.map(({ frame, start, share, depth }) => {
      const { tone, style } = lookOf(frame);
      const label = (CHANGE_MARKS[tone] ?? "") + frame.name;
      return button(share * width < NARROWEST_NAMED_FRAME ? "" : label, () => changeView({ frame: frame.index ? String(frame.index) : null }), {
        class: `frame ${tone} ${frame.search}`, "data-frame": frame.index, "aria-label": `${frame.name}: ${describeWeights(frame.weights, root)}`,
        "aria-current": String(frame === zoomed),
        // The keyboard goes down a level at a time, and not through thousands of frames.
        tabindex: share === 1 || frame.parent === zoomed ? 0 : -1,
        style: `top:${depth * FRAME_HEIGHT}px;left:${100 * start}%;width:${100 * share}%;${style}`,
      });
    }));
    // It keeps its height while zooming, so that nothing moves under the pointer.
    this.rows = boxes.reduce((rows, box) => Math.max(rows, box.depth + 1), this.rows);
    this.graph.style.height = `${this.rows * FRAME_HEIGHT}px`;
    if (hadFocus) /** @type {HTMLElement | null} */ (this.graph.querySelector("[aria-current=true]"))?.focus({ preventScroll: true });
  }
}

/** diff's graph. @param {{frames: number[], names: string[][], weights: number[]}} data `weights` has a frame, its base and its new Weight, and so on. */
export function changesChart(data) {
  const graph = new FlameGraph(data, "Width is both sides' Weight together; \u25B2 grew and \u25BC shrank by over 5%, which for a narrow frame can be sampling error.");
  const sides = [1, 2].map((side) => {
    const own = new Float64Array(graph.frames.length);
    for (let at = 0; at < data.weights.length; at += 3) own[data.weights[at]] = data.weights[at + side];
    return own;
  });
  graph.show(sides);
  return graph.nodes;
}
