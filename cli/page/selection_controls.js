// The buttons that select, outside the chart: those in rows and findings, and the bar at the window's foot.
import { button, child, html } from "./dom.js";
import { PROCESS, THREAD } from "./figures.js";
import { bucketsBetween, currentSelection, describeRange, findOwner, isEverything, isWholeRange, ownerChanges, rangeChanges, SELECTION_KEYS } from "./selection.js";
import { changeView, viewValue, watchView } from "./view.js";

/** @import {Figures, Owner} from "./figures.js" */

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
