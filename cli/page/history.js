// A history of runs, for trend.
import { hint, html, svg } from "./dom.js";
import { picture, tickLabel, ticks } from "./drawing.js";
import { number } from "./numbers.js";

/**
 * @typedef {{file: string, date: string, tags: string, host: number, value: number, level: number, isOdd: boolean}} PastRun
 * @param {{unit: string, hosts: {name: string, factor: number}[], runs: PastRun[],
 *          marks: {from: number, to: number, at: number, label: string}[]}} data
 */
export function historyChart(data) {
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
    hint("Each dot is a run, and a hollow one is odd. The lines are the hosts' levels. The grey span is where a step may be, at 95%, or all of a drift."),
  ];
}
