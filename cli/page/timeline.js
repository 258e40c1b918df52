// The report's chart over time, with the ways to select and zoom in it.
import { button, hint, html, svg } from "./dom.js";
import { picture } from "./drawing.js";
import { layerOf, MEASURE_NAMES } from "./figures.js";
import { clamp, duration, milliseconds, SECOND, seconds } from "./numbers.js";
import { bucketsBetween, currentSelection, describeFigure, describeRange, describeSelection, isWholeRange, ownerChanges, rangeChanges, SELECTION_KEYS } from "./selection.js";
import { chooseLayers, timelineRows } from "./timeline_rows.js";
import { hideTooltip, showTooltip } from "./tooltip.js";
import { changeView, viewValue, watchView } from "./view.js";

/**
 * @import {Buckets, Figures, Measure, Owner} from "./figures.js"
 * @import {ChartRow, Scale} from "./timeline_rows.js"
 */

const NARROWEST_COLUMN = 5; // in pixels
const SHORTEST_DRAG = 4;
const FEWEST_VISIBLE = 8;

/** @param {Figures} figures */
function visibleBuckets(figures) {
  const [from, to = ""] = viewValue("zoom").split("-");
  return bucketsBetween(figures, from, to) ?? figures.whole;
}

const stackedMeasure = (/** @type {Figures} */ figures) => figures.measures.find((measure) => measure === viewValue("stack")) ?? figures.measures[0];

/** @param {Figures} figures @param {number} width @returns {Scale} */
function scaleFor(figures, width) {
  const [left, right] = [figures.data.cpus < 10 ? 42 : 58, width - 2];
  const visible = visibleBuckets(figures);
  const [from, to] = [figures.edge(visible.first), figures.edge(visible.end)];
  const stride = Math.ceil((visible.end - visible.first) / ((right - left) / NARROWEST_COLUMN));
  const columns = [];
  for (let first = visible.first; first < visible.end; first += stride) columns.push({ first, end: Math.min(first + stride, visible.end) });
  const x = (/** @type {number} */ time) => left + ((clamp(time, from, to) - from) / (to - from || 1)) * (right - left);
  return { figures, selection: currentSelection(figures), measure: stackedMeasure(figures), visible, stride, columns, left, right, x };
}

/** Seconds, a time with its unit, or a mark's text, as seconds. Null if it is none of these. @param {Figures} figures @param {string} text @param {number} after For a mark. */
function readTime(figures, text, after) {
  const [, digits, unit = "s"] = /^(\d+\.?\d*|\.\d+) *(s|ms|us)?$/.exec(text.trim().toLowerCase()) ?? [];
  const mark = figures.data.marks.find((one) => one.time / SECOND > after && one.text.toLowerCase() === text.trim().toLowerCase());
  if (digits) return String(Number(digits) / (unit === "s" ? 1 : unit === "ms" ? 1e3 : 1e6));
  return mark ? String(mark.time / SECOND) : text.trim() ? null : "";
}

/** @param {Figures} figures @param {HTMLElement} problem */
function rangeForm(figures, problem) {
  const boxes = ["start", "end"].map((placeholder) => html("input", { size: 7, placeholder }));
  const form = html("form", {}, html("label", {}, "From ", boxes[0]), html("label", {}, "to ", boxes[1]), html("button", { type: "submit" }, "Select"));
  const showRange = () => {
    const { first, end } = currentSelection(figures);
    boxes[0].value = first === 0 ? "" : `${seconds(figures.edge(first))} s`;
    boxes[1].value = end === figures.count ? "" : `${seconds(figures.edge(end))} s`;
    problem.hidden = true;
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const from = readTime(figures, boxes[0].value, -1);
    const to = readTime(figures, boxes[1].value, from ? Number(from) : -1) ?? readTime(figures, boxes[1].value, -1);
    const buckets = from !== null && to !== null && bucketsBetween(figures, from, to);
    if (buckets) {
      const visible = visibleBuckets(figures);
      const isInView = visible.first <= buckets.first && buckets.end <= visible.end;
      changeView({ ...rangeChanges(figures, buckets), ...(isInView ? {} : { zoom: null }) });
      showRange();
    } else {
      problem.hidden = false;
      problem.textContent = from === null || to === null
        ? `"${boxes[from === null ? 0 : 1].value}" is no time. Type seconds, such as 1.5, or 1500 ms, or a mark's text.`
        : `The range must end after it starts, and lie within ${describeRange(figures, figures.whole)}.`;
    }
  });
  watchView(["from", "to"], showRange);
  return form;
}

/** @param {Figures} figures */
function zoomButtons(figures) {
  /** @param {Buckets} around @param {number} factor @param {number} shift In widths of `around`. */
  function zoom({ first, end }, factor, shift = 0) {
    const length = clamp(Math.round(factor * (end - first)), Math.min(FEWEST_VISIBLE, figures.count), figures.count);
    const start = clamp(Math.round((first + end - length) / 2 + shift * (end - first)), 0, figures.count - length);
    const { from, to } = rangeChanges(figures, { first: start, end: start + length });
    changeView({ zoom: from && `${from}-${to}` });
  }
  const zoomIn = () => {
    const [selection, visible] = [currentSelection(figures), visibleBuckets(figures)];
    const isSmall = 2 * (selection.end - selection.first) < visible.end - visible.first;
    zoom(isSmall ? selection : visible, isSmall ? 1.2 : 0.5);
  };
  const whenZoomed = [
    button("Zoom out", () => zoom(visibleBuckets(figures), 3)), button("Earlier", () => zoom(visibleBuckets(figures), 1, -0.5)),
    button("Later", () => zoom(visibleBuckets(figures), 1, 0.5)), button("All", () => changeView({ zoom: null })),
  ];
  const always = button("Zoom in", zoomIn);
  watchView(["zoom"], () => {
    const isWhole = isWholeRange(figures, visibleBuckets(figures));
    if (isWhole && whenZoomed.some((node) => node === document.activeElement)) always.focus();
    for (const node of whenZoomed) node.disabled = isWhole;
  });
  return html("span", { class: "group" }, always, ...whenZoomed);
}

/** @param {Figures} figures */
function measureChooser(figures) {
  const chooser = html("select", {}, ...figures.measures.map((measure) => html("option", { value: measure }, MEASURE_NAMES[measure])));
  chooser.addEventListener("change", () => changeView({ stack: chooser.selectedIndex ? chooser.value : null }));
  watchView(["stack"], () => (chooser.value = stackedMeasure(figures)));
  return html("label", {}, "Stack ", chooser);
}

/** @param {Scale} scale @param {Owner[]} layers @param {ChartRow[]} rows */
function legendOf({ figures, selection, measure }, layers, rows) {
  const selected = selection.owner.level ? layerOf(selection.owner) : null;
  const other = figures.measures.find((one) => one !== measure);
  const isDrawn = (/** @type {string} */ look) => rows.some(({ parts }) => parts.some((part) => part.matches(`.${look}:not([d=""])`)));
  const keys = { rest: "Other processes", "other-measure": other && MEASURE_NAMES[other], divergence: "Gap beyond chance", unknown: "Not recorded", outside: figures.data.during && `Outside ${figures.data.during}` };
  return [
    ...[...new Set([...layers, ...(selected ? [selected] : [])])].map((owner) =>
      button(owner.name, () => changeView(ownerChanges(owner === selection.owner ? owner.path[0] : owner)), { class: "swatch", style: owner.colour, "aria-pressed": String(owner === selected) })),
    ...Object.entries(keys).flatMap(([look, label]) => (label && isDrawn(look) ? [html("span", { class: `swatch ${look}` }, label)] : [])),
  ];
}

/** @param {Figures} figures */
function describeTotals(figures) {
  const selection = currentSelection(figures);
  const total = figures.total(selection, (owner) => figures.isWork(owner));
  const figureOf = (/** @type {Measure} */ measure) => `${MEASURE_NAMES[measure]} ${describeFigure(figures, selection, measure, total[measure])}`;
  return [html("b", {}, `${figureOf("usage")}, ${figureOf("weight")}`), ` for ${describeSelection(figures, selection)}.`];
}

/** The picture, and what the pointer does in it. */
class TimelinePicture {
  /** @param {Figures} figures */
  constructor(figures) {
    this.scale = scaleFor(figures, innerWidth);
    /** @type {ChartRow[]} */
    this.rows = [];
    /** Where the pointer went down, while it is down. @type {number | null} */
    this.pressed = null;
    this.legend = html("div", { class: "legend" });
    this.band = svg("rect", { class: "band", y: 0, height: "100%" });
    this.picture = picture("CPU use over time, stacked by process, with the busiest threads below", (width) => this.draw(figures, width));
    const { node } = this.picture;
    node.addEventListener("pointerdown", (event) => this.press(event));
    node.addEventListener("pointermove", (event) => this.move(event));
    node.addEventListener("pointerup", (event) => this.release(event));
    node.addEventListener("pointercancel", () => this.endDrag());
    node.addEventListener("pointerleave", hideTooltip);
  }

  /** @param {Figures} figures @param {number} width @returns {[number, Element[]]} */
  draw(figures, width) {
    this.scale = scaleFor(figures, width);
    const layers = chooseLayers(this.scale);
    const focused = this.legend.contains(document.activeElement) && document.activeElement?.textContent;
    this.rows = timelineRows(this.scale, layers);
    this.legend.replaceChildren(...legendOf(this.scale, layers.map(({ owner }) => owner), this.rows));
    [...this.legend.querySelectorAll("button")].find((node) => node.textContent === focused)?.focus({ preventScroll: true });
    this.endDrag();
    const groups = [];
    let top = 0;
    for (const { height, parts } of this.rows) {
      groups.push(svg("g", { transform: `translate(0,${top})` }, ...parts));
      top += height;
    }
    // The marks come last, so that their lines cross the stack.
    return [top, [...groups.slice(1), groups[0], this.band]];
  }

  /** @param {Buckets} buckets */
  placeBand(buckets) {
    const { figures, x, visible } = this.scale;
    const [from, to] = [x(figures.edge(buckets.first)), x(figures.edge(buckets.end))];
    const isOut = isWholeRange(figures, buckets) || buckets.end <= visible.first || buckets.first >= visible.end;
    this.band.setAttribute("x", String(from));
    this.band.setAttribute("width", String(isOut ? 0 : Math.max(to - from, 2)));
  }

  endDrag() {
    this.pressed = null;
    hideTooltip();
    this.placeBand(this.scale.selection);
  }

  /** The time under a pixel, or at the nearer end of the chart. @param {number} x */
  timeAt(x) {
    const { figures, visible, left, right } = this.scale;
    const [from, to] = [figures.edge(visible.first), figures.edge(visible.end)];
    return from + clamp((x - left) / (right - left), 0, 1) * (to - from);
  }

  /** @param {PointerEvent} event */
  locate(event) {
    const box = this.picture.node.getBoundingClientRect();
    const { figures, visible, stride, columns } = this.scale;
    const x = event.clientX - box.left;
    const time = this.timeAt(x);
    const column = clamp(Math.floor((figures.around({ from: time, to: time }).first - visible.first) / stride), 0, columns.length - 1);
    let y = event.clientY - box.top;
    const row = this.rows.find(({ height }) => (y -= height) < 0);
    const dragged = this.pressed === null || Math.abs(x - this.pressed) < SHORTEST_DRAG
      ? null : figures.around({ from: this.timeAt(Math.min(x, this.pressed)), to: this.timeAt(Math.max(x, this.pressed)) });
    return { row, dragged, point: { x, y: y + (row?.height ?? 0), column } };
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button !== 0) return;
    this.pressed = this.locate(event).point.x;
    // So the drag goes on outside the chart.
    this.picture.node.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  move(event) {
    const { row, dragged, point } = this.locate(event);
    const { figures, left } = this.scale;
    if (dragged) this.placeBand(dragged);
    const lines = dragged
      ? [{ text: describeRange(figures, dragged), value: milliseconds(figures.length(dragged)) }]
      : point.x >= left ? (row?.describe?.(point) ?? []) : [];
    showTooltip(event, lines);
  }

  /** @param {PointerEvent} event */
  release(event) {
    const { row, dragged, point } = this.locate(event);
    const changes = dragged ? rangeChanges(this.scale.figures, dragged) : this.pressed === null ? undefined : row?.select?.(point);
    this.endDrag();
    if (changes) changeView(changes);
  }
}

/** @param {Figures} figures */
export function timelineChart(figures) {
  const chart = new TimelinePicture(figures);
  const totals = html("p", { class: "readout", role: "status" });
  const problem = html("p", { class: "warning", role: "alert" });
  watchView(SELECTION_KEYS, () => totals.replaceChildren(...describeTotals(figures)));
  watchView([...SELECTION_KEYS, "zoom", "stack"], () => chart.picture.node.isConnected && chart.picture.redraw());
  return [
    html("div", { class: "controls" }, rangeForm(figures, problem), zoomButtons(figures), ...(figures.measures.length > 1 ? [measureChooser(figures)] : [])),
    problem, chart.legend, html("div", { class: "timeline" }, chart.picture.node), totals,
    hint(`In percent of one core. Drag to select a range, in steps of ${duration(figures.data.width)}, or click a process, a thread or a span. The tables and the flame graph follow. The last lanes are the selection's busiest threads.`),
  ];
}
