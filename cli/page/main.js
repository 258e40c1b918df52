// Adds sorting, searching, selecting and charts to a page that already reads without them.
import { barChart } from "./bars.js";
import { child, hint, html } from "./dom.js";
import { Figures } from "./figures.js";
import { changesChart, FlameGraph } from "./flame.js";
import { historyChart } from "./history.js";
import { ledgerChart } from "./ledger.js";
import { runsChart } from "./runs.js";
import { rowQuery, rowSearch } from "./search.js";
import { currentSelection, describeCode, SELECTION_KEYS } from "./selection.js";
import { activateLinks, selectionBar } from "./selection_controls.js";
import { selectionTables } from "./selection_tables.js";
import { Table } from "./tables.js";
import { timelineChart } from "./timeline.js";
import { watchView } from "./view.js";

const tables = [.../** @type {NodeListOf<HTMLTableElement>} */ (document.querySelectorAll("section > .scroll > table"))].map((table, index) => new Table(table, `sort-${index}`));

/** The report's timeline brings these, and its later charts use them. @type {Figures} */
let reportFigures;

/** @param {import("./figures.js").ReportData} data */
function reportTimeline(data) {
  reportFigures = new Figures(data);
  activateLinks(reportFigures);
  document.body.append(selectionBar(reportFigures));
  return timelineChart(reportFigures);
}

/** @param {unknown} _ @param {HTMLElement} figure */
function reportTables(_, figure) {
  const written = [...(figure.parentElement?.children ?? [])].filter((node) => !node.matches("h2, figure"));
  return selectionTables(reportFigures, written, tables.filter(({ element }) => figure.parentElement?.contains(element) || element.querySelector("[data-select]")));
}

function reportFlame() {
  const graph = new FlameGraph(reportFigures.data, "Width is Weight, and colour is the module.");
  const covers = hint("");
  watchView(SELECTION_KEYS, () => {
    const selection = currentSelection(reportFigures);
    covers.textContent = describeCode(reportFigures, selection);
    for (const node of graph.nodes) node.hidden = Boolean(selection.owner.lacksCode);
    graph.show([reportFigures.byFrame(selection)]);
  });
  return [covers, ...graph.nodes];
}

/** @type {Record<string, (data: any, figure: HTMLElement) => Element[]>} */
const charts = {
  timeline: reportTimeline, tables: reportTables, flame: reportFlame, ledger: ledgerChart,
  runs: runsChart, changes: changesChart, bars: barChart, history: historyChart,
};

for (const figure of document.querySelectorAll("figure")) {
  const data = JSON.parse(child(figure, "script").textContent ?? "");
  figure.dataset.kind = data.kind;
  figure.replaceChildren(...charts[data.kind](data, figure));
}

// While there is a selection, the sections that do not change with it say so.
const follows = "[data-kind=timeline], [data-kind=tables], [data-kind=flame]";
for (const fixed of document.querySelectorAll(`main:has(${follows}) > section:not(:has(${follows})) > h2, [data-kind=flame] + p`)) {
  fixed.append(html("small", { class: "of-all" }, " (in the whole report, whatever is selected)"));
}

// The other pages have one box, for the table whose rows open or else for all.
const opening = tables.find((table) => table.details.size > 0);
const searched = opening ? [opening] : tables;
if (searched.length > 0 && !document.querySelector("[data-kind=tables]")) {
  const sum = (/** @type {(table: Table) => number} */ countOf) => searched.reduce((total, table) => total + countOf(table), 0);
  searched[0].element.parentElement?.before(rowSearch([], () => ({ found: sum((table) => table.search(rowQuery())), leftOut: sum((table) => table.countLeftOut()) })));
}
