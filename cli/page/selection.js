// The report's selection: how the view's keys spell it, and how it is put in words.
import { LEVELS, PROCESS, PROGRAM, THREAD } from "./figures.js";
import { milliseconds, SECOND, seconds } from "./numbers.js";
import { viewValue } from "./view.js";

/** @import {Buckets, Figures, Measure, Owner, Selection} from "./figures.js" */

const OWNER_KEYS = LEVELS.slice(1);
export const SELECTION_KEYS = ["from", "to", ...OWNER_KEYS];

/** The buckets between two times in seconds. Null if they make no range in the trace. @param {Figures} figures @param {string} from @param {string} to */
export function bucketsBetween(figures, from, to) {
  const { data } = figures;
  const span = { from: from ? Math.round(Number(from) * SECOND) : data.from, to: to ? Math.round(Number(to) * SECOND) : data.to };
  return span.from < span.to && span.from < data.to && span.to > data.from ? figures.around(span) : null;
}

/** Undefined if the page does not have the one that is named. @param {Figures} figures @param {(key: string) => string | null} valueOf */
export function findOwner(figures, valueOf) {
  const level = LEVELS.findLastIndex((key, index) => index === 0 || valueOf(key));
  const id = level ? valueOf(LEVELS[level]) : "";
  return figures.selectable.get(`${LEVELS[level]}=${id}`);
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

/** A measure's time in some buckets, or why it is unknown. @param {Figures} figures @param {Buckets} buckets @param {Measure} measure @param {number} time */
export function describeFigure(figures, buckets, measure, time) {
  if (figures.knows(buckets, measure, time)) return milliseconds(time);
  return figures.length(buckets) > 0 ? "not recorded" : `outside ${figures.data.during ?? "the range"}`;
}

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
