// The report's tables for the selection. Without one, the table that the program wrote stands in
// for that of its kind, since it has the causes of the gaps too.
import { colourOf } from "./colours.js";
import { hint, html } from "./dom.js";
import { addSums, LEVELS, MEASURE_NAMES, PROCESS, PROGRAM, sumsOf, THREAD, totalOf } from "./figures.js";
import { many, MILLISECOND, milliseconds, number, percentChange, signed } from "./numbers.js";
import { hasQuery, rowQuery, rowSearch } from "./search.js";
import { currentSelection, describeCode, describeSelection, describeTime, isEverything, isWholeRange, SELECTION_KEYS, selectionCommand } from "./selection.js";
import { nameButton, selectInTables, showSection } from "./selection_controls.js";
import { Table } from "./tables.js";
import { changeView } from "./view.js";

/**
 * @import {Figures, Measure, Selection, Sums} from "./figures.js"
 * @typedef {{name: string, sums: Sums, isIdle?: boolean, link?: () => Node}} Row
 * @typedef {{rows: Row[], cellsOf: (row: Row) => string[], covers: string}} Contents
 */

const MOST_ROWS = 150;
const OWNER_COLUMNS = ["Count", "Weight", "% Weight", "CPU Usage", "% CPU Usage", "Gap", "Gap %"];
const CODE_COLUMNS = ["Count", "Weight", "%"];

const share = (/** @type {number} */ part, /** @type {number} */ whole) => (whole > 0 ? number((100 * part) / whole) : "-");

/** What is 100% of each measure, as --percent-of asks, and its name. @param {Figures} figures @param {Selection} selection @returns {[Record<Measure, number>, string]} */
function percentBase(figures, selection) {
  const { percentOf, cpus, narrows } = figures.data;
  const length = figures.length(selection);
  if (percentOf === "selection") return [figures.total(selection, () => true), "each measure's total for the selection"];
  if (percentOf === "busy" && !narrows) return [figures.total({ ...selection, owner: figures.whole.owner }, (owner) => !owner.isIdle), "each measure's busy (non-idle) time"];
  if (percentOf === "core") return [{ weight: length, usage: length }, `one core: ${describeTime(figures, length)}`];
  const reason = percentOf === "busy" ? ", since the page lacks the other processes' busy time" : "";
  return [{ weight: cpus * length, usage: cpus * length }, `the machine: ${many(cpus, "CPU")} x ${describeTime(figures, length)}${reason}`];
}

/** @param {Figures} figures @param {Selection} selection @param {number} level @returns {Contents} */
function ownerContents(figures, selection, level) {
  const hasIdle = level !== THREAD;
  const groups = figures.group(selection, (owner) => (hasIdle || figures.isWork(owner) ? (owner.path[level] ?? owner) : null));
  const plural = ["", "programs", "processes", "threads"][level];
  const rows = figures.ranked(groups).map(([owner, sums]) => {
    const name = owner.level === level ? owner.name : `Small ${plural}${owner.level ? ` of ${owner.name}` : ""}`;
    const canSelect = owner.level === level && figures.isWork(owner);
    return { name, sums, isIdle: owner.isIdle, link: canSelect ? () => nameButton(owner.colour, [name], () => selectInTables(owner)) : undefined };
  });
  const total = totalOf([...groups.values()]);
  const [hasWeight, hasUsage] = [figures.knows(selection, "weight", total.weight), figures.knows(selection, "usage", total.usage)];
  const [base, baseName] = percentBase(figures, selection);
  const cellsOf = (/** @type {Row} */ { sums: { samples, weight, usage }, isIdle }) => {
    const hasShare = !(isIdle && figures.data.percentOf === "busy");
    return [
      ...(hasWeight ? [number(samples, 0), number(weight / MILLISECOND), hasShare ? share(weight, base.weight) : "-"] : ["-", "-", "-"]),
      ...(hasUsage ? [number(usage / MILLISECOND), hasShare ? share(usage, base.usage) : "-"] : ["-", "-"]),
      hasWeight && hasUsage ? signed((weight - usage) / MILLISECOND) : "-",
      hasWeight && usage > 0 ? percentChange((100 * (weight - usage)) / usage) : "-",
    ];
  };
  return { rows, cellsOf, covers: `For ${describeSelection(figures, selection, hasIdle)}. Times in ms. Percentages are of ${baseName}.` };
}

/** @param {Figures} figures @param {Selection} selection @param {boolean} isByModule @param {Set<string>} frameNames Those that the flame graph can find. @returns {Contents} */
function codeContents(figures, selection, isByModule, frameNames) {
  const { functions } = figures.data;
  const moduleOf = (/** @type {number} */ index) => functions[index - 1]?.parent || index;
  /** @type {Map<number, Sums>} */
  const groups = new Map();
  for (const [index, sums] of figures.byFunction(selection)) addSums(sumsOf(groups, isByModule ? moduleOf(index) : index), sums);
  const rows = figures.ranked(groups, "weight").map(([index, sums]) => {
    if (index === 0) return { name: "Small modules", sums };
    const { name, parent } = functions[index - 1];
    if (!isByModule && parent === 0) return { name: `Small functions of ${name}`, sums };
    const link = () => nameButton(colourOf(functions[moduleOf(index) - 1].name), [name], () => {
      changeView({ find: name });
      showSection("flame");
    });
    return { name, sums, link: frameNames.has(name) ? link : undefined };
  });
  const total = totalOf([...groups.values()]).weight;
  const cellsOf = (/** @type {Row} */ { sums }) => [number(sums.samples, 0), number(sums.weight / MILLISECOND), share(sums.weight, total)];
  return { rows, cellsOf, covers: describeCode(figures, selection) };
}

/** @param {string} name @param {Node | undefined} link @param {string[]} cells */
const tableRow = (name, link, cells) => html("tr", {}, html("td", {}, link ?? name), ...cells.map((cell) => html("td", { class: "n" }, cell)));

/** @param {string} kind @param {string} title @param {string[]} columns @param {(selection: Selection) => Contents} contentsOf */
function selectionTable(kind, title, columns, contentsOf) {
  const headings = [kind[0].toUpperCase() + kind.slice(1), ...columns].map((text, index) => html("th", { scope: "col", class: index ? "n" : "" }, text));
  const [covers, footer] = [hint(""), html("tfoot")];
  const element = html("table", { class: columns === OWNER_COLUMNS ? "both-measures" : "" }, html("thead", {}, html("tr", {}, ...headings)), footer);
  const node = html("div", { "data-rows": kind }, html("h3", {}, title), covers, html("div", { class: "scroll" }, element));
  const table = new Table(element, `sort-${kind}`, 8);

  /** Returns how many rows have the query. @param {Selection} selection @param {string} query */
  function show(selection, query) {
    const contents = contentsOf(selection);
    const found = query ? contents.rows.filter((row) => hasQuery(row.name, query)) : contents.rows;
    const sumRow = (/** @type {string} */ name, /** @type {Row[]} */ rows) =>
      tableRow(name, undefined, contents.cellsOf({ name, sums: totalOf(rows.map((row) => row.sums)), isIdle: rows.some((row) => row.isIdle) }));
    covers.textContent = `${contents.covers}${contents.rows.length || selection.owner.lacksCode ? "" : " There are none."}`;
    for (const body of [...element.tBodies]) body.remove();
    footer.before(...found.slice(0, MOST_ROWS).map((row) => html("tbody", {}, tableRow(row.name, row.link?.(), contents.cellsOf(row)))));
    footer.replaceChildren(
      ...(found.length > MOST_ROWS ? [sumRow(`${number(found.length - MOST_ROWS, 0)} more`, found.slice(MOST_ROWS))] : []),
      ...(contents.rows.length > 1 ? [sumRow("Total", contents.rows)] : []));
    if (found.length > MOST_ROWS) footer.rows[0].toggleAttribute("data-rest");
    element.hidden = contents.rows.length === 0;
    table.takeRows();
    table.search(query);
    return found.length;
  }
  return { kind, node, show };
}

/** What the figures of a selection lack, and where to get it. @param {Figures} figures @param {Selection} selection */
function selectionNotes(figures, selection) {
  const { by, excludesDpcIsr } = figures.data;
  const { owner } = selection;
  const link = `[data-select="${LEVELS[owner.level]}=${CSS.escape(owner.id)}"] > .more > td > div > p`;
  const explanations = isWholeRange(figures, selection) ? [...document.querySelectorAll(link)].map((note) => html("article", {}, note.textContent ?? "")) : [];
  // For the whole range, the report's own warnings cover this.
  const gaps = figures.measures.filter((measure) => !isWholeRange(figures, selection) && figures.length(selection, measure) > 0).map((measure) =>
    html("p", { class: "warning" }, `${MEASURE_NAMES[measure]} was not recorded on some CPU for ${milliseconds(figures.length(selection, measure))} of this range, so it may lack work.`));
  const command = selectionCommand(figures, selection);
  const more = ["CPU", "line"].includes(by) ? `the table by ${by}` : "the causes of the gaps";
  return [
    ...explanations, ...gaps,
    ...(excludesDpcIsr ? [hint("CPU Usage leaves out DPC and ISR time.")] : []),
    ...(command ? [html("p", { class: "hint" }, `For ${more} in this selection: `, html("code", {}, command))] : []),
  ];
}

/** Otherwise a table of programs would only repeat that of processes. @param {Figures} figures */
function hasBusyMergedProgram(figures) {
  const programs = figures.ranked(figures.group(figures.whole, (owner) => (figures.isWork(owner) ? (owner.path[PROGRAM] ?? null) : null)));
  return programs.slice(0, 3).some(([program]) => program.isMerged);
}

/** @param {Figures} figures @param {Element[]} written What the program wrote for the whole report. @param {Table[]} writtenTables */
export function selectionTables(figures, written, writtenTables) {
  const { by } = figures.data;
  const frameNames = new Set(figures.data.names.flat());
  const ofOwners = (/** @type {number} */ level, /** @type {string} */ title) =>
    selectionTable(LEVELS[level], title, OWNER_COLUMNS, (selection) => ownerContents(figures, selection, level));
  const ofCode = (/** @type {string} */ kind, /** @type {string} */ title) =>
    selectionTable(kind, title, CODE_COLUMNS, (selection) => codeContents(figures, selection, kind === "module", frameNames));
  const programTables = by === "program" || hasBusyMergedProgram(figures) ? [ofOwners(PROGRAM, "Programs")] : [];
  const ownerTables = [ofOwners(PROCESS, "Processes"), ofOwners(THREAD, "Threads")];
  const codeTables = figures.measures.includes("weight") ? [ofCode("module", "Modules, by the sampled address"), ofCode("function", "Functions, by the sampled address")] : [];
  const [whole, notes] = [html("div", { "data-rows": "written" }, ...written), html("div")];

  const controls = rowSearch(SELECTION_KEYS, () => {
    const [selection, query] = [currentSelection(figures), rowQuery()];
    whole.hidden = !isEverything(figures, selection);
    notes.replaceChildren(...(whole.hidden ? selectionNotes(figures, selection) : []));
    let [found, leftOut] = [0, 0];
    for (const table of writtenTables.filter(({ element }) => !whole.hidden || !whole.contains(element))) {
      found += table.search(query);
      leftOut += table.countLeftOut();
    }
    for (const table of [...programTables, ...ownerTables, ...codeTables]) {
      table.node.hidden = table.kind === by && !whole.hidden;
      if (!table.node.hidden) found += table.show(selection, query);
    }
    return { found, leftOut };
  });
  const [programs, owners, code] = [programTables, ownerTables, codeTables].map((list) => list.map(({ node }) => node));
  // A list of processes would hide a busy program, so that comes first.
  const first = by === "process" ? [...programs, whole] : [whole, ...programs];
  if (first[0] !== whole) whole.prepend(html("h3", {}, "Processes"));
  return [controls, notes, ...first, ...owners, html("div", { class: "beside" }, ...code)];
}
