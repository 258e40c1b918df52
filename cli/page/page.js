// Adds sorting, searching and charts to a page that already reads without them.
// Text from a trace only ever becomes a text node or an attribute's value. Times are in ms.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {T} node @param {Attributes} attributes @param {(Node | string)[]} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Attributes} attributes @param {...(Node | string)} children
 */
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {...(Node | string)} children */
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} label @param {() => void} action */
function button(label, action, attributes = {}) {
  const node = html("button", { type: "button", ...attributes }, label);
  node.addEventListener("click", action);
  return node;
}

/** @param {string} label @param {(query: string) => void} action */
function searchBox(label, action) {
  const box = html("input", { type: "search", placeholder: label, "aria-label": label });
  box.addEventListener("input", () => action(box.value.trim().toLowerCase()));
  return box;
}

const number = (/** @type {number} */ value, digits = 2) =>
  value.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const signed = (/** @type {number} */ value) => (value > 0 ? "+" : "") + number(value);
const sum = (/** @type {number[]} */ values) => values.reduce((a, b) => a + b, 0);

/** Round values from `low` to `high`. @param {number} low @param {number} high @param {number} most */
function ticks(low, high, most) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = power * ([1, 2, 5].find((factor) => (high - low) / (power * factor) <= most) ?? 10);
  const values = [];
  for (let i = Math.ceil(low / step); i * step <= high && values.length <= most; i++) values.push(i * step);
  return values;
}

const tickLabel = (/** @type {number} */ value) => value.toLocaleString("en-US", { maximumFractionDigits: 5 });

/** A picture that is drawn again at each new width. @param {string} label @param {(width: number) => [number, Element[]]} draw */
function picture(label, draw) {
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

// Tables

/** @param {HTMLTableElement} table @param {HTMLTableCellElement} heading */
function sortBy(table, heading) {
  const isNumeric = heading.classList.contains("n");
  const before = heading.getAttribute("aria-sort");
  const isDescending = before ? before === "ascending" : isNumeric;
  const textOf = (/** @type {HTMLTableSectionElement} */ body) => body.rows[0].cells[heading.cellIndex].textContent ?? "";
  const valueOf = (/** @type {string} */ text) => parseFloat(text.replaceAll(",", ""));
  const bodies = [...table.tBodies].sort((a, b) => {
    const [left, right] = [textOf(a), textOf(b)];
    const order = isNumeric ? valueOf(left) - valueOf(right) : left.localeCompare(right, "en");
    // Unknown figures stay last either way.
    if (Number.isNaN(order)) return Number(Number.isNaN(valueOf(left))) - Number(Number.isNaN(valueOf(right)));
    return isDescending ? -order : order;
  });
  for (const other of table.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
  for (const body of bodies) table.insertBefore(body, table.tFoot);
}

/** Moves the way to a row's details into its first cell. @param {HTMLTableSectionElement} body */
function makeOpenable(body) {
  const [row, more] = body.rows;
  const details = more?.querySelector("details");
  if (!details) return;
  details.firstElementChild?.remove();
  details.replaceWith(...details.children);
  more.hidden = true;
  const toggle = () => {
    more.hidden = !more.hidden;
    opener.setAttribute("aria-expanded", String(!more.hidden));
  };
  const opener = button(row.cells[0].textContent ?? "", toggle, { class: "opener", "aria-expanded": "false" });
  row.cells[0].replaceChildren(opener);
}

/** @param {HTMLTableElement} table */
function enhanceTable(table) {
  for (const heading of table.rows[0].cells) {
    const label = heading.textContent;
    if (label) heading.replaceChildren(button(label, () => sortBy(table, heading), { class: "sorter" }));
  }
  for (const body of table.tBodies) makeOpenable(body);
  if (table.parentElement?.parentElement?.tagName !== "MAIN") return;
  const found = html("span", { class: "hint", role: "status", hidden: "" });
  const box = searchBox("Search rows and their details", (query) => {
    const bodies = [...table.tBodies];
    for (const body of bodies) body.hidden = !body.textContent?.toLowerCase().includes(query);
    found.hidden = !query;
    found.textContent = `${bodies.filter((body) => !body.hidden).length} of ${bodies.length} rows; totals are of all`;
  });
  box.size = 30;
  table.parentElement.before(html("div", { class: "controls" }, box, found));
}

// Both measures over time

/**
 * @typedef {(number | null)[]} Times By bucket; null where nothing was recorded.
 * @typedef {{name: string, weight: Times, usage: Times}} Series
 * @param {{from: number, to: number, width: number, series: Series[], marks: {time: number, text: string}[],
 *          divergences: {from: number, to: number}[]}} data
 */
function timeline(data) {
  const [left, top, bottom, height] = [52, 18, 24, 270];
  const count = Math.max(data.series[0].weight.length, data.series[0].usage.length);
  const chooser = html("select", { "aria-label": "What to chart" }, ...data.series.map(({ name }) => html("option", {}, name)));
  const readout = html("p", { class: "readout", role: "status" });
  let view = { first: 0, end: count };
  const timeOf = (/** @type {number} */ bucket) => Math.min(data.from + bucket * data.width, data.to);

  const known = (/** @type {Times} */ values) => /** @type {number[]} */ (values.filter((value) => value !== null));

  /**
   * Merges buckets until each is some pixels wide. Time that was not recorded ends a line of steps.
   * @param {Times} values @param {number} stride
   */
  function lines(values, stride) {
    /** @type {{from: number, to: number, percent: number}[][]} */
    const all = [[]];
    for (let i = view.first; i < view.end && values.length; i += stride) {
      const end = Math.min(i + stride, view.end);
      const [from, to, times] = [timeOf(i), timeOf(end), known(values.slice(i, end))];
      if (times.length) all[all.length - 1].push({ from, to, percent: (100 * sum(times)) / (((to - from) * times.length) / (end - i) || 1) });
      else all.push([]);
    }
    return all.filter((steps) => steps.length);
  }

  const chart = picture("CPU Usage and Weight over time", (width) => {
    const series = data.series[chooser.selectedIndex];
    const stride = Math.ceil((view.end - view.first) / (width / 12));
    const [usage, weight] = [lines(series.usage, stride), lines(series.weight, stride)];
    const [from, to] = [timeOf(view.first), timeOf(view.end)];
    const tallest = Math.max(0.01, ...[...usage, ...weight].flat().map((step) => step.percent)) * 1.05;
    const x = (/** @type {number} */ time) => left + ((Math.min(Math.max(time, from), to) - from) / (to - from || 1)) * (width - left - 16);
    const y = (/** @type {number} */ percent) => height - bottom - (percent / tallest) * (height - bottom - top);
    const outline = (/** @type {(typeof usage)[0]} */ list) => list.map((step) => `${x(step.from)},${y(step.percent)} ${x(step.to)},${y(step.percent)}`).join(" ");
    const total = (/** @type {Times} */ values) => {
      const times = known(values.slice(view.first, view.end));
      return times.length ? `${number(sum(times))} ms` : "-";
    };
    readout.textContent = `${number(from / 1000, 3)} s to ${number(to / 1000, 3)} s: CPU Usage ${total(series.usage)}, Weight ${total(series.weight)}`;
    return [height, [
      ...ticks(0, tallest, 5).flatMap((value) => [
        svg("line", { class: "grid", x1: left, x2: x(to), y1: y(value), y2: y(value) }),
        svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, `${tickLabel(value)}%`),
      ]),
      ...ticks(from, to, width / 90).map((time) => svg("text", { x: x(time), y: height - 6, "text-anchor": "middle" }, `${tickLabel(time / 1000)} s`)),
      ...usage.map((steps) =>
        svg("polygon", { class: "usage", points: `${x(steps[0].from)},${y(0)} ${outline(steps)} ${x(steps[steps.length - 1].to)},${y(0)}` })),
      ...weight.map((steps) => svg("polyline", { class: "weight", points: outline(steps) })),
      ...(chooser.selectedIndex ? [] : data.divergences).map((span) =>
        svg("rect", { class: "shade", x: x(span.from), width: x(span.to) - x(span.from), y: top, height: 10 })),
      ...data.marks.filter(({ time }) => from <= time && time <= to).flatMap(({ time, text }) => [
        svg("line", { class: "mark", x1: x(time), x2: x(time), y1: 4, y2: y(0) }),
        svg("text", { x: x(time) + 4, y: 12 }, text),
      ]),
    ]];
  });

  /** @param {number} middle @param {number} size */
  function show(middle, size) {
    const length = Math.min(Math.max(Math.round(size), 4), count);
    const first = Math.min(Math.max(Math.round(middle - length / 2), 0), count - length);
    view = { first, end: first + length };
    chart.redraw();
  }
  const move = (/** @type {number} */ shift, /** @type {number} */ factor) => () =>
    show((view.first + view.end) / 2 + shift * (view.end - view.first), factor * (view.end - view.first));
  const bucketAt = (/** @type {PointerEvent} */ event) =>
    view.first + ((event.clientX - chart.node.getBoundingClientRect().left - left) / (chart.node.clientWidth - left - 16)) * (view.end - view.first);
  let pressed = NaN;
  chart.node.addEventListener("pointerdown", (event) => (pressed = bucketAt(event)));
  chart.node.addEventListener("pointerup", (event) => {
    const released = bucketAt(event);
    if (Math.abs(released - pressed) > (view.end - view.first) / 100) show((pressed + released) / 2, Math.abs(released - pressed));
    pressed = NaN;
  });
  chooser.addEventListener("change", chart.redraw);
  return [
    html("div", { class: "controls" }, chooser, button("Zoom in", move(0, 0.5)), button("Zoom out", move(0, 2)),
      button("Earlier", move(-0.5, 1)), button("Later", move(0.5, 1)), button("All", move(0, Infinity))),
    chart.node, readout,
    html("p", { class: "hint" }, "In percent of one core. The filled area is CPU Usage, and the dashed line is Weight; both stop where nothing was recorded. A grey bar on top is where they part by more than chance. Drag to zoom."),
  ];
}

// Rows of bars and dots

/** @param {{terms: string[], rows: {name: string, terms: number[], chance: number | null}[]}} data */
function ledger(data) {
  const chart = picture("Each process's gap, term by term", (width) => {
    const parts = [];
    const [start, span] = [86, width - 86 - 90];
    let y = 0;
    for (const row of data.rows) {
      const largest = Math.max(...row.terms.map(Math.abs), 2 * (row.chance ?? 0), 1e-6);
      const x = (/** @type {number} */ value) => start + span / 2 + ((value / largest) * span) / 2;
      parts.push(svg("text", { class: "name", x: 0, y: (y += 24) }, `${row.name}: ${signed(sum(row.terms))} ms`));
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
  return [html("p", { class: "hint" }, "Bars to the right add to Weight, and bars to the left take from it. The whisker is two sd of chance. Each process has its own scale."), chart.node];
}

const whisker = (/** @type {number} */ from, /** @type {number} */ to, /** @type {number} */ y) =>
  svg("path", { class: "whisker", d: `M${from},${y - 4}v8M${from},${y}H${to}M${to},${y - 4}v8` });

/**
 * @typedef {{file: string, time: number, isJudged: boolean}} ComparedRun
 * @param {{rows: {name: string, base: ComparedRun[], new: ComparedRun[], baseMean: number, newMean: number,
 *                 lower: number | null, upper: number | null, threshold: number | null}[]}} data
 */
function runs(data) {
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
      ...dots(row.base, "usage", y + 35), ...dots(row.new, "filled", y + 55),
      ...(row.lower === null ? [] : [whisker(x(lower), x(upper), y + 71)]),
    ];
  })]);
  return [html("p", { class: "hint" }, "Each dot is a run, in ms; a hollow one is set aside. The whisker is the base mean plus the 95% bounds of the change, and the dashed line is the base mean plus the threshold."), chart.node];
}

/** @param {{rows: {name: string, usage: number | null, weight: number | null}[]}} data */
function bars(data) {
  const longest = Math.max(1e-6, ...data.rows.flatMap((row) => [row.usage ?? 0, row.weight ?? 0]));
  const chart = picture("Each trace's CPU Usage and Weight", (width) => [data.rows.length * 38, data.rows.flatMap((row, index) => {
    const [y, x] = [index * 38, (/** @type {number} */ value) => 1 + (value / longest) * (width - 4)];
    return [
      svg("text", { class: "name", x: 0, y: y + 13 }, `${row.name}: ${number(row.usage ?? row.weight ?? 0)} ms`),
      ...(row.usage === null ? [] : [svg("rect", { class: "usage", x: 1, y: y + 18, width: x(row.usage), height: 12 })]),
      ...(row.weight === null ? [] : [svg("line", { class: "weight", x1: 1, x2: x(row.weight), y1: y + 24, y2: y + 24 })]),
    ];
  })]);
  return [html("p", { class: "hint" }, "The bar is CPU Usage, and the dashed line is Weight."), chart.node];
}

// A history of runs

/**
 * @typedef {{file: string, date: string, tags: string, host: number, value: number, level: number, isOdd: boolean}} PastRun
 * @param {{unit: string, hosts: {name: string, factor: number}[], runs: PastRun[],
 *          marks: {from: number, to: number, at: number, label: string}[]}} data
 */
function pastRuns(data) {
  const [left, top, bottom, height] = [62, 22, 24, 280];
  const hosts = [...new Set(data.runs.map((run) => run.host))];
  const latest = data.hosts[data.runs[data.runs.length - 1].host];
  const scaler = html("input", { type: "checkbox" });
  const readout = html("p", { class: "readout", role: "status" });
  const lookOf = (/** @type {number} */ host) => `host${hosts.indexOf(host) % 6}`;
  const scaled = (/** @type {PastRun} */ run, /** @type {number} */ value) =>
    scaler.checked ? (value * latest.factor) / data.hosts[run.host].factor : value;
  const describe = (/** @type {PastRun} */ run) =>
    [`${run.file}: ${number(run.value)}${data.unit}`, run.isOdd && "odd", data.hosts[run.host].name, run.date, run.tags].filter(Boolean).join(", ");

  const chart = picture("Each run, in the order of time, by host", (width) => {
    const values = data.runs.map((run) => scaled(run, run.value));
    const room = Math.max((Math.max(...values) - Math.min(...values)) / 15, Math.max(...values) / 100, 0.01);
    const [low, high] = [Math.min(...values) - room, Math.max(...values) + room];
    const step = (width - left - 8) / data.runs.length;
    const x = (/** @type {number} */ place) => left + (place + 0.5) * step;
    const y = (/** @type {number} */ value) => height - bottom - ((value - low) / (high - low)) * (height - bottom - top);
    const dots = data.runs.map((run, place) => {
      const dot = svg("circle", { class: `run ${lookOf(run.host)} ${run.isOdd ? "odd" : ""}`, cx: x(place), cy: y(values[place]), r: step < 4 ? 2.5 : 4 },
        svg("title", {}, describe(run)));
      dot.addEventListener("pointerenter", () => (readout.textContent = describe(run)));
      return dot;
    });
    // A host's line follows the changes that happen between its own runs too.
    const levels = hosts.map((host) => {
      const places = data.runs.flatMap((run, place) => (run.host === host ? [place] : []));
      const points = data.runs.slice(places[0], places[places.length - 1] + 1).flatMap((run, index) => {
        const level = (run.level / data.hosts[run.host].factor) * (scaler.checked ? latest : data.hosts[host]).factor;
        return [-0.5, 0.5].map((edge) => `${x(places[0] + index + edge)},${y(level)}`);
      });
      return svg("polyline", { class: `level ${scaler.checked ? "" : lookOf(host)}`, points: points.join(" ") });
    });
    let labelEnd = 0;
    const marks = [...data.marks].sort((a, b) => a.at - b.at).flatMap(({ from, to, at, label }) => {
      const start = Math.min(x(at - 0.5) + 4, width - 8 * label.length);
      const hasRoom = start >= labelEnd;
      if (hasRoom) labelEnd = start + 8 * label.length + 4;
      return [
        svg("rect", { class: "shade", x: x(from - 0.5), width: x(to) - x(from), y: top, height: height - bottom - top }),
        svg("line", { class: "mark", x1: x(at - 0.5), x2: x(at - 0.5), y1: 4, y2: height - bottom }),
        ...(hasRoom ? [svg("text", { class: "name", x: start, y: 14 }, label)] : []),
      ];
    });
    const dated = ticks(0, data.runs.length, width / 130).filter((place) => Number.isInteger(place) && x(place) < width - 36);
    return [height, [
      ...ticks(low, high, 6).flatMap((value) => [
        svg("line", { class: "grid", x1: left, x2: width - 8, y1: y(value), y2: y(value) }),
        svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, tickLabel(value)),
      ]),
      ...dated.map((place) => svg("text", { x: x(place), y: height - 6, "text-anchor": "middle" }, data.runs[place].date.split(" ")[0])),
      ...marks, ...levels, ...dots,
    ]];
  });

  scaler.addEventListener("change", chart.redraw);
  const legend = hosts.slice(0, 12).map((host) => html("span", { class: `key ${lookOf(host)}` }, data.hosts[host].name));
  return [
    html("div", { class: "controls" }, ...legend, ...(hosts.length > 12 ? [html("span", {}, `${hosts.length - 12} more hosts`)] : []),
      ...(hosts.length > 1 ? [html("label", {}, scaler, ` Scale to ${latest.name}`)] : [])),
    chart.node, readout,
    html("p", { class: "hint" }, "Each dot is a run, and a hollow one is odd. The lines are the hosts' levels. The grey span is where a step may be, at 95%, or all of a drift."),
  ];
}

// The flame graph

/**
 * @typedef {{name: string, base: number, new: number, parent: Frame | null, children: Frame[]}} Frame
 * @param {{frames: [number, string, number, number][], isDifferential: boolean}} data
 */
function flame(data) {
  /** @type {Frame[]} */
  const frames = [{ name: "All", base: 0, new: 0, parent: null, children: [] }];
  for (const [parent, name, base, weight] of data.frames) {
    frames.push({ name, base, new: weight, parent: frames[parent], children: [] });
    frames[parent].children.push(frames[frames.length - 1]);
  }
  const [root] = frames;
  root.base = sum(root.children.map((frame) => frame.base));
  root.new = sum(root.children.map((frame) => frame.new));
  const sizeOf = (/** @type {Frame} */ frame) => frame.base + frame.new;
  const graph = html("div", { class: "flame" });
  const readout = html("p", { class: "readout", role: "status" });
  let [focus, query] = [root, ""];
  const matches = (/** @type {Frame} */ frame) => query !== "" && frame.name.toLowerCase().includes(query);
  /** @type {(frame: Frame) => number} */
  const matched = (frame) => (matches(frame) ? frame.new : sum(frame.children.map(matched)));

  /** @param {Frame} frame */
  function lookOf(frame) {
    if (!data.isDifferential) {
      const module = frame.name.split("!")[0];
      return { tone: module === frame.name ? "" : /\.sys$|^ntos|^hal/i.test(module) ? "cool" : "warm", sign: "", figures: `${number(frame.new)} ms, ${number((100 * frame.new) / root.new, 1)}%` };
    }
    const change = frame.new - frame.base;
    const direction = Math.abs(change) > sizeOf(frame) / 40 ? Math.sign(change) : 0;
    return { tone: ["cool", "", "warm"][direction + 1], sign: ["\u25BC ", "", "\u25B2 "][direction + 1], figures: `${number(frame.base)} to ${number(frame.new)} ms (${signed(change)})` };
  }

  /** Returns the rows that it takes. @type {(frame: Frame, depth: number, start: number, share: number, isAbove?: boolean) => number} */
  function place(frame, depth, start, share, isAbove = false) {
    const { tone, sign, figures } = lookOf(frame);
    const label = `${frame.name}: ${figures}`;
    const node = button(sign + frame.name, () => draw(frame, true), {
      class: `frame ${matches(frame) ? "match" : tone}`, title: label, "aria-label": label,
      style: `top:${depth * 20}px;left:${100 * start}%;width:${100 * share}%`,
    });
    for (const event of ["focus", "pointerenter"]) node.addEventListener(event, () => (readout.textContent = label));
    if (frame === focus) node.setAttribute("aria-current", "true");
    graph.append(node);
    let rows = depth + 1;
    for (const child of isAbove ? [] : frame.children) {
      const part = sizeOf(child) / sizeOf(focus);
      if (part >= 0.004) rows = Math.max(rows, place(child, depth + 1, start, part));
      start += part;
    }
    return rows;
  }

  /** @param {Frame} frame */
  function draw(frame, takesFocus = false) {
    const above = [];
    focus = frame;
    for (let parent = frame.parent; parent; parent = parent.parent) above.unshift(parent);
    graph.replaceChildren();
    above.forEach((parent, depth) => place(parent, depth, 0, 1, true));
    graph.style.height = `${20 * place(frame, above.length, 0, 1)}px`;
    if (takesFocus) /** @type {HTMLElement} */ (graph.querySelector("[aria-current]")).focus({ preventScroll: true });
    if (query) readout.textContent = `Matches: ${number(matched(root))} ms, ${number((100 * matched(root)) / (root.new || 1), 1)}% of all`;
  }

  if (!root.children.length) return [html("p", {}, "Nothing was sampled.")];
  draw(root);
  const box = searchBox("Search functions", (text) => {
    query = text;
    readout.textContent = "";
    draw(focus);
  });
  return [
    html("div", { class: "controls" }, box, button("Reset zoom", () => draw(root))),
    html("p", { class: "hint" }, `Callers are above their callees. Choose a frame to zoom, which brings out narrower ones. ${data.isDifferential ? "Width is both sides' Weight together; \u25B2 grew and \u25BC shrank by over 5%, which for a narrow frame can be sampling error." : "Width is Weight."}`),
    readout, graph,
  ];
}

/** @type {Record<string, (data: any) => Element[]>} */
const charts = { timeline, ledger, runs, bars, history: pastRuns, flame };

for (const table of document.querySelectorAll("table")) enhanceTable(table);
for (const figure of document.querySelectorAll("figure")) {
  const data = JSON.parse(figure.querySelector("script")?.textContent ?? "");
  figure.dataset.kind = data.kind;
  figure.replaceChildren(...charts[data.kind](data));
}
