// The rows of the report's chart over time: marks, the stacked processes, the axis, and the lanes.
import { svg } from "./dom.js";
import { fitted, tickLabel, ticks } from "./drawing.js";
import { MEASURE_NAMES, PROCESS, THREAD } from "./figures.js";
import { many, milliseconds, number, SECOND, seconds, sum } from "./numbers.js";
import { describeFigure, describeRange, ownerChanges, rangeChanges } from "./selection.js";

/**
 * @import {Buckets, Figures, Measure, Owner, Selection, Span} from "./figures.js"
 * @import {Line} from "./tooltip.js"
 *
 * @typedef {object} Scale How the visible buckets lie across the chart, `stride` to a column.
 * @property {Figures} figures
 * @property {Selection} selection
 * @property {Measure} measure The one that is stacked.
 * @property {Buckets} visible
 * @property {number} stride
 * @property {Buckets[]} columns
 * @property {number} left
 * @property {number} right
 * @property {(time: number) => number} x
 *
 * @typedef {{x: number, y: number, column: number}} Point `y` is from the top of its row.
 * @typedef {object} ChartRow
 * @property {number} height
 * @property {Element[]} parts
 * @property {(point: Point) => Line[]} [describe]
 * @property {(point: Point) => import("./view.js").Changes | undefined} [select]
 */

const [MOST_LAYERS, THREAD_LANES, MARK_LINES] = [10, 6, 3];
const [STACK_HEIGHT, LANE_HEIGHT, LANE_TOP, LINE_HEIGHT] = [210, 37, 21, 15];
const NEAR = 4; // pixels from which something thin can be pointed at

const peakOf = (/** @type {ArrayLike<number>} */ values) => Math.max(0, ...Array.from(values));
const isShown = (/** @type {Scale} */ { figures, visible }, /** @type {Span} */ span) =>
  span.to >= figures.edge(visible.first) && span.from <= figures.edge(visible.end);
const isNear = (/** @type {Scale} */ { x }, /** @type {Span} */ span, /** @type {Point} */ point) =>
  x(span.from) - NEAR <= point.x && point.x <= x(span.to) + NEAR;

/** Steps through the columns. Null breaks the line, which `base` closes into an area. @param {Scale} scale @param {(number | null)[]} ys @param {number} [base] */
function steps({ figures, columns, x }, ys, base) {
  return ys.map((y, index) => {
    if (y === null) return "";
    const [from, to] = [columns[index].first, columns[index].end].map((bucket) => x(figures.edge(bucket)).toFixed(1));
    const start = (ys[index - 1] ?? null) === null ? `M${from},${(base ?? y).toFixed(1)}` : "";
    return `${start}V${y.toFixed(1)}H${to}${base !== undefined && (ys[index + 1] ?? null) === null ? `V${base}Z` : ""}`;
  }).join("");
}

/** Each column's time as a percentage of one core. @param {Scale} scale @param {ArrayLike<number>} times */
const percentsOf = ({ figures, columns }, times) => columns.map((column, index) => (100 * times[index]) / (figures.length(column) || 1));

/** The selected owner's total in each column; null where that is unknown. @param {Scale} scale @param {Measure} measure */
function totalsOf({ figures, selection, visible, stride, columns }, measure) {
  const times = figures.series({ ...visible, owner: selection.owner }, stride, measure, (owner) => figures.isWork(owner) || null).get(true);
  return columns.map((column, index) => (figures.knows(column, measure, times?.[index] ?? 0) ? (times?.[index] ?? 0) : null));
}

/** @param {Scale} scale @returns {ChartRow} */
function markRow(scale) {
  const marks = scale.figures.data.marks.filter(({ time }) => isShown(scale, { from: time, to: time }));
  // Where each line's last label ends. A mark for whose label no line has room keeps its tick.
  const ends = /** @type {number[]} */ ([]);
  const labels = marks.flatMap(({ time, text }) => {
    const label = fitted(text, 210);
    const width = 7 * label.length + 8;
    const start = scale.x(time) + width > scale.right ? scale.x(time) - width : scale.x(time);
    const line = [...ends, -Infinity].findIndex((end) => end <= start);
    if (line >= MARK_LINES) return [];
    ends[line] = start + width;
    return [{ label, line, x: scale.x(time), isBefore: start < scale.x(time) }];
  });
  const height = ends.length * LINE_HEIGHT + 6;
  return {
    height,
    parts: [
      svg("path", { class: "mark", d: marks.map(({ time }) => `M${scale.x(time)},${height - 4}v${STACK_HEIGHT + 4}`).join("") }),
      ...labels.map(({ label, line, x, isBefore }) => svg("text", { class: "mark-label", x: x + (isBefore ? 3 : -3), y: height - 7 - line * LINE_HEIGHT, "text-anchor": isBefore ? "end" : "start" },
        isBefore ? `${label} \u25BE` : `\u25BE ${label}`)),
    ],
    describe: (point) => describeMarks(scale, point),
  };
}

/** @param {Scale} scale @param {Point} point @returns {Line[]} */
function describeMarks(scale, point) {
  const near = scale.figures.data.marks.filter(({ time }) => isShown(scale, { from: time, to: time }) && isNear(scale, { from: time, to: time }, point));
  return [...near.slice(0, 4).map(({ time, text }) => ({ text: `Mark: ${text}`, value: `${seconds(time)} s` })), ...(near.length > 4 ? [{ text: many(near.length - 4, "more mark") }] : [])];
}

/** The processes that get a layer, with the busiest first. The selected range's busiest is one. @param {Scale} scale */
export function chooseLayers({ figures, selection, visible, stride, measure }) {
  const all = figures.layers(visible, stride, measure).filter(({ total }) => total > 0);
  const [inRange] = figures.layers(selection, figures.count, measure);
  const chosen = all.filter(({ owner }, index) => index < MOST_LAYERS - 1 || owner === inRange?.owner);
  return [...new Set([...chosen, ...all])].slice(0, MOST_LAYERS).sort((a, b) => b.total - a.total);
}

/** @param {Scale} scale @param {{owner: Owner, times: ArrayLike<number>}[]} chosen @returns {ChartRow} */
function stackRow(scale, chosen) {
  const { figures, selection, measure, columns, left, right } = scale;
  const other = figures.measures.find((one) => one !== measure);
  const [totals, others] = [totalsOf(scale, measure), other ? totalsOf(scale, other) : []];
  const layers = selection.owner.level ? [{ owner: selection.owner, times: totals.map((time) => time ?? 0) }] : chosen;
  const [heights, otherHeights] = [totals, others].map((times) => percentsOf(scale, times.map((time) => time ?? 0)));
  const tallest = 1.08 * Math.max(0.01, peakOf(heights), other ? peakOf(otherHeights) : 0);
  const y = (/** @type {number} */ percent) => STACK_HEIGHT * (1 - percent / tallest);
  const area = (/** @type {number[]} */ percents) => steps(scale, percents.map((percent) => (percent > 0 ? y(percent) : null)), STACK_HEIGHT);
  const stacked = columns.map(() => 0);
  const tops = layers.map(({ times }) => percentsOf(scale, times).map((percent, index) => (stacked[index] += percent)));
  const restOf = (/** @type {number} */ column) => (totals[column] ?? 0) - sum(layers.map(({ times }) => times[column]));
  // The program tested the gap of the whole report, and not that of any one process.
  const divergences = selection.owner.level === 0 && other ? figures.data.divergences.filter((span) => isShown(scale, span)) : [];
  return {
    height: STACK_HEIGHT,
    parts: [
      ...ticks(0, tallest, 5).flatMap((value) => [
        svg("line", { class: "grid", x1: left, x2: right, y1: y(value), y2: y(value) }),
        svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, `${tickLabel(value)}%`),
      ]),
      svg("path", { class: "unknown", d: steps(scale, totals.map((time, index) => (time === null && figures.length(columns[index]) > 0 ? 0 : null)), STACK_HEIGHT) }),
      svg("path", { class: "outside", d: steps(scale, columns.map((column) => (figures.length(column) > 0 ? null : 0)), STACK_HEIGHT) }),
      svg("path", { class: "rest", d: area(heights.map((height, index) => (restOf(index) > 0 ? height : 0))) }),
      ...layers.map(({ owner }, index) => svg("path", { class: "layer", style: owner.colour, d: area(tops[index]) })).reverse(),
      svg("path", { class: "other-measure", d: steps(scale, others.map((time, index) => (time === null ? null : y(otherHeights[index])))) }),
      ...divergences.map((span) => spanBox(scale, span, "divergence", 0, 4)),
    ],
    describe(point) {
      const { column } = point;
      return [
        { text: describeRange(figures, columns[column]) },
        ...layers.filter(({ times }) => times[column] > 0).sort((a, b) => b.times[column] - a.times[column])
          .map(({ owner, times }) => ({ text: owner.name, value: milliseconds(times[column]), colour: owner.colour })),
        ...(restOf(column) > 0 ? [{ text: "Other processes", value: milliseconds(restOf(column)) }] : []),
        { text: MEASURE_NAMES[measure], value: describeFigure(figures, columns[column], measure, totals[column] ?? 0) },
        ...(other ? [{ text: MEASURE_NAMES[other], value: describeFigure(figures, columns[column], other, others[column] ?? 0) }] : []),
        ...describeMarks(scale, point),
      ];
    },
    select(point) {
      const layer = layers[tops.findIndex((top) => y(top[point.column]) <= point.y)];
      return layer && ownerChanges(layer.owner);
    },
  };
}

/** @param {Scale} scale @returns {ChartRow} */
function axisRow({ figures, visible, x, left, right }) {
  const times = ticks(figures.edge(visible.first), figures.edge(visible.end), (right - left) / 80).filter((time) => x(time) < right - 20);
  return { height: 24, parts: times.map((time) => svg("text", { x: x(time), y: 16, "text-anchor": x(time) < left + 20 ? "start" : "middle" }, `${tickLabel(time / SECOND)} s`)) };
}

/** @param {Scale} scale @param {Span} span @param {string} look @param {number} y @param {number} height */
const spanBox = ({ x }, span, look, y, height) =>
  svg("rect", { class: look, x: x(span.from), width: Math.max(x(span.to) - x(span.from), 2), y, height });

/** A name and a figure above a strip. @param {Scale} scale @param {string} name @param {string} figure */
const laneFrame = ({ left, right }, name, figure) => [
  svg("text", { class: "name lane", x: left, y: LANE_TOP - 3 }, fitted(name, right - left - 7 * figure.length - 10)),
  svg("text", { x: right, y: LANE_TOP - 3, "text-anchor": "end" }, figure),
  svg("rect", { class: "strip", x: left, width: right - left, y: LANE_TOP, height: LANE_HEIGHT - LANE_TOP - 2 }),
];

/**
 * A lane of spans, each of which can be selected.
 * @template {Span} S
 * @param {Scale} scale @param {string} look @param {string} name @param {string} figure @param {S[]} all @param {(span: S) => Line[]} describe
 * @returns {ChartRow}
 */
function spanLane(scale, look, name, figure, all, describe) {
  const spans = all.filter((span) => isShown(scale, span));
  const at = (/** @type {Point} */ point) => spans.find((span) => scale.x(span.from) <= point.x && point.x <= scale.x(span.to)) ?? spans.find((span) => isNear(scale, span, point));
  return {
    height: LANE_HEIGHT,
    parts: [...laneFrame(scale, name, figure), ...spans.map((span) => spanBox(scale, span, look, LANE_TOP, LANE_HEIGHT - LANE_TOP - 2))],
    describe(point) {
      const span = at(point);
      return span ? describe(span) : [];
    },
    select(point) {
      const span = at(point);
      return span && rangeChanges(scale.figures, scale.figures.around(span));
    },
  };
}

/** The selection's busiest threads, all on one scale. @param {Scale} scale @returns {ChartRow[]} */
function threadLanes(scale) {
  const { figures, selection, visible, stride, measure, columns } = scale;
  const busiest = figures.ranked(figures.group(selection, (owner) => (owner.level === THREAD && figures.isWork(owner) ? owner : null)), measure)
    .filter(([, sums]) => sums[measure] > 0).slice(0, THREAD_LANES);
  const shown = new Set(busiest.map(([owner]) => owner));
  const series = figures.series({ ...visible, owner: selection.owner }, stride, measure, (owner) => (shown.has(owner) ? owner : null));
  const tallest = peakOf([...series.values()].map((times) => peakOf(percentsOf(scale, times))));
  const [base, room] = [LANE_HEIGHT - 2, LANE_HEIGHT - 2 - LANE_TOP];
  return busiest.map(([owner, sums]) => {
    const times = series.get(owner) ?? new Float64Array(columns.length);
    const tops = percentsOf(scale, times).map((percent) => (percent > 0 ? base - Math.max((room * percent) / tallest, 1) : null));
    return {
      height: LANE_HEIGHT,
      parts: [...laneFrame(scale, owner.name, milliseconds(sums[measure])), svg("path", { class: "layer", style: owner.colour, d: steps(scale, tops, base) })],
      describe: ({ column }) => [
        { text: describeRange(figures, columns[column]) },
        { text: owner.name, colour: owner.colour, value: describeFigure(figures, columns[column], measure, times[column]) },
      ],
      select: () => ownerChanges(owner),
    };
  });
}

/** One lane for the selected threads' glitches, if they have any. @param {Scale} scale */
function glitchLanes(scale) {
  const { owners, data } = scale.figures;
  const { owner } = scale.selection;
  const processes = new Set(owners.filter((one) => one.level === PROCESS && one.path[owner.level] === owner).map(({ id }) => id));
  const glitches = data.glitches.filter(({ threadId, processId }) => owner.level === 0 || (owner.level === THREAD ? threadId === owner.id : processes.has(processId)));
  const count = data.hasMoreGlitches ? `${number(glitches.length, 0)} of the worst` : number(glitches.length, 0);
  return glitches.length === 0 ? [] : [spanLane(scale, "glitch", "Glitches", count, glitches, (glitch) => [
    { text: glitch.thread, value: `${milliseconds(glitch.late)} late` }, { text: `at ${seconds(glitch.from)} s: ${glitch.cause}` }])];
}

/** From the top. @param {Scale} scale @param {{owner: Owner, times: Float64Array}[]} layers */
export function timelineRows(scale, layers) {
  const { phases } = scale.figures.data;
  return [
    markRow(scale), stackRow(scale, layers), axisRow(scale),
    ...phases.map(({ name, count, spans }) => spanLane(scale, "phase", `Phase: ${name}`, many(count, "span"), spans, (span) => [
      { text: spans.length < count ? `${name}: near spans, joined` : name, value: milliseconds(span.to - span.from) }, { text: `from ${seconds(span.from)} s` }])),
    ...glitchLanes(scale),
    ...threadLanes(scale),
  ];
}
