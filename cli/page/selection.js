// The report's selection: how the view's keys spell it, how it is changed, and how it is put in words.
import { button, child, html } from "./dom.js";
import { LEVELS, PROCESS, PROGRAM, THREAD } from "./figures.js";
import { SECOND, seconds } from "./numbers.js";
import { changeView, viewValue, watchView } from "./view.js";

/** @import {Buckets, Figures, Owner, Selection} from "./figures.js" */

const OWNER_KEYS = LEVELS.slice(1);
export const SELECTION_KEYS = ["from", "to", ...OWNER_KEYS];

/** The buckets between two times in seconds. Null if they make no range in the trace. @param {Figures} figures @param {string} from @param {string} to */
export function bucketsBetween(figures, from, to) {
  const { data } = figures;
  const span = { from: from ? Math.round(Number(from) * SECOND) : data.from, to: to ? Math.round(Number(to) * SECOND) : data.to };
  return span.from < span.to && span.from < data.to && span.to > data.from ? figures.around(span) : null;
}

/** Undefined if the page does not have the one that is named. @param {Figures} figures @param {(key: string) => string | null} valueOf */
function findOwner(figures, valueOf) {
  const level = LEVELS.findLastIndex((key, index) => index === 0 || valueOf(key));
  const id = level ? valueOf(LEVELS[level]) : "";
  return figures.owners.find((owner) => owner.level === level && owner.id === id && figures.isWork(owner));
}

/** @param {Figures} figures @returns {Selection} */
export const currentSelection = (figures) => ({
  ...(bucketsBetween(figures, viewValue("from"), viewValue("to")) ?? figures.whole),
  owner: findOwner(figures, viewValue) ?? figures.whole.owner,
});

export const isWholeRange = (/** @type {Figures} */ figures, /** @type {Buckets} */ { first, end }) => end - first === figures.count;
export const isEverything = (/** @type {Figures} */ figures, /** @type {Selection} */ selection) =>
  isWholeRange(figures, selection) && selection.owner.level === 0;

/** @param {Figures} figures @param {Buckets} buckets */
export const rangeChanges = (figures, buckets) => (isWholeRange(figures, buckets)
  ? { from: null, to: null }
  : { from: seconds(figures.edge(buckets.first)), to: seconds(figures.edge(buckets.end)) });

/** @param {Owner} owner */
export const ownerChanges = (owner) => Object.fromEntries(OWNER_KEYS.map((key) => [key, key === LEVELS[owner.level] ? owner.id : null]));

/** To the millisecond, or finer where the buckets are. @param {Figures} figures @param {number} time */
export function describeTime({ data }, time) {
  const unit = 10 ** Math.min(6, Math.floor(Math.log10(data.width)));
  return `${seconds(Math.round(time / unit) * unit)} s`;
}

/** @param {Figures} figures @param {Buckets} buckets */
export const describeRange = (figures, { first, end }) => `${describeTime(figures, figures.edge(first))} to ${describeTime(figures, figures.edge(end))}`;

/** For buckets in which a measure is unknown. @param {Figures} figures @param {Buckets} buckets */
export const whyUnknown = (figures, buckets) => (figures.length(buckets) > 0 ? "not recorded" : `outside ${figures.data.during ?? "the range"}`);

/** Such as "game.exe (5120), from 1 s to 2 s". @param {Figures} figures @param {Selection} selection */
export function describeSelection(figures, selection, hasIdle = false) {
  const { narrows, selector, during } = figures.data;
  const { owner } = selection;
  const whose = owner.level ? owner.name + (narrows ? ` within ${selector}` : "") : hasIdle && !narrows ? "every process" : selector;
  return `${whose}, ${during ? `during ${during} ` : ""}from ${describeRange(figures, selection)}`;
}

/** What a view of code covers, as a sentence. @param {Figures} figures @param {Selection} selection */
export const describeCode = (figures, selection) => (selection.owner.lacksCode
  ? `The page does not keep the code of ${selection.owner.name} apart, since it is small. A page of just that has it.`
  : `For ${describeSelection(figures, selection)}.`);

/** The command that gives the same figures, or null if none can. @param {Figures} figures @param {Selection} selection */
export function selectionCommand(figures, selection) {
  const { command, hasRange, narrows } = figures.data;
  const { level, id, option, from = -Infinity, to = Infinity } = selection.owner;
  // A program's name could match processes that the report does not have.
  if ((level === PROGRAM && narrows) || (level === PROCESS && !option)) return null;
  const whose = level === THREAD ? ` --thread ${parseInt(id)}` : (option ?? command.processes) + command.threads;
  const [start, end] = [Math.max(figures.edge(selection.first), from), Math.min(figures.edge(selection.end), to)];
  const isWhole = !hasRange && start === figures.data.from && end === figures.data.to;
  return start < end ? command.start + whose + (isWhole ? "" : ` --from ${seconds(start)}s --to ${seconds(end)}s`) : null;
}

/** A row's name, as a button. @param {string} colour May be empty. @param {(Node | string)[]} label @param {() => void} action */
export function nameButton(colour, label, action) {
  const node = button("", action, { class: colour ? "link swatch" : "link", style: colour });
  node.append(...label);
  return node;
}

/** Makes a button for each row and finding that has a link, as cli/page/links.h describes. @param {Figures} figures */
export function activateLinks(figures) {
  for (const element of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-select]"))) {
    const link = new URLSearchParams(element.dataset.select);
    const owner = findOwner(figures, (key) => link.get(key));
    const buckets = link.has("from") && bucketsBetween(figures, link.get("from") ?? "", link.get("to") ?? "");
    if (!owner) continue;
    const select = () => {
      if (!buckets) return selectInTables(owner);
      changeView({ ...ownerChanges(owner), ...rangeChanges(figures, buckets), zoom: null });
      showSection("timeline");
    };
    if (element instanceof HTMLTableSectionElement) {
      const [cell] = element.rows[0].cells;
      cell.append(nameButton(owner.colour, [...cell.childNodes].filter((node) => node instanceof Text), select));
    } else {
      child(element, "p").append(button("Show in the chart", select, { class: "link" }));
    }
  }
}

/** Scrolls to a chart's section if its top is out of view, and gives it the focus. @param {string} kind */
export function showSection(kind) {
  const section = /** @type {HTMLElement} */ (child(document, `[data-kind=${kind}]`).parentElement);
  const { top } = section.getBoundingClientRect();
  section.tabIndex = -1;
  section.focus({ preventScroll: true });
  if (top < 0 || top > innerHeight / 2) section.scrollIntoView();
}

/** The tables are made anew, so the row that was chosen is no longer where it was. @param {Owner} owner */
export function selectInTables(owner) {
  changeView(ownerChanges(owner));
  showSection("tables");
}

/** Stays in view, says what is selected, and lets each part be dropped. @param {Figures} figures */
export function selectionBar(figures) {
  const bar = html("aside", { class: "selection", "aria-label": "The selection" });
  // The button that was pressed goes away, so the focus needs another place.
  const change = (/** @type {import("./view.js").Changes} */ changes) => {
    changeView(changes);
    child(document, bar.hidden ? "[data-kind=timeline] button" : ".selection button").focus({ preventScroll: true });
  };
  const drop = (/** @type {string} */ label, /** @type {import("./view.js").Changes} */ changes) =>
    button(label, () => change(changes), { class: "chip", "aria-label": `Unselect ${label}` });
  watchView(SELECTION_KEYS, () => {
    const selection = currentSelection(figures);
    const { path, level } = selection.owner;
    const isBadLink = !findOwner(figures, viewValue) || !bucketsBetween(figures, viewValue("from"), viewValue("to"));
    document.body.classList.toggle("has-selection", !isEverything(figures, selection));
    bar.hidden = isEverything(figures, selection) && !isBadLink;
    bar.replaceChildren(
      html("b", {}, isBadLink ? "The link names a range, process or thread that this page does not have." : "Selected"),
      ...(isWholeRange(figures, selection) ? [] : [drop(describeRange(figures, selection), { from: null, to: null })]),
      ...(level ? [drop(path[level].name, ownerChanges(level === THREAD ? path[PROCESS] : path[0]))] : []),
      button("Clear", () => change(Object.fromEntries(SELECTION_KEYS.map((key) => [key, null])))));
  });
  return bar;
}
