// Finds and highlights text in the cells of tables.
import { html } from "./dom.js";
import { many } from "./numbers.js";
import { searchBox, viewValue, watchView } from "./view.js";

export const rowQuery = () => viewValue("search").trim().toLowerCase();

/** The word in "thread 3308" is the page's own and not data, so it counts only with its number. @param {string} text @param {string} query */
export const hasQuery = (text, query) => (/thread \d/.test(query) ? text : text.replace(/\bthread (?=\d)/g, "")).toLowerCase().includes(query);

/** @param {Element} element @param {string} query */
function highlight(element, query) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node; (node = /** @type {Text | null} */ (walker.nextNode()));) {
    const at = node.data.toLowerCase().indexOf(query);
    if (at < 0) continue;
    const found = node.splitText(Math.min(at, node.length));
    const rest = found.splitText(Math.min(query.length, found.length));
    rest.before(html("mark", {}, found));
    return;
  }
}

/** Highlights the query in those that have it, and returns whether any does. @param {Element[]} elements @param {string} query */
export function markMatches(elements, query) {
  let hasMatch = false;
  for (const element of elements) {
    const mark = element.querySelector("mark");
    if (mark) {
      mark.replaceWith(...mark.childNodes);
      element.normalize();
    }
    if (!query || !hasQuery(element.textContent ?? "", query)) continue;
    highlight(element, query);
    hasMatch = true;
  }
  return hasMatch;
}

/**
 * The box for searching rows, with what it found.
 * @param {string[]} keys The view's other keys that change the rows.
 * @param {() => {found: number, leftOut: number}} search
 */
export function rowSearch(keys, search) {
  const status = html("span", { class: "hint", role: "status" });
  watchView(["search", ...keys], () => {
    const { found, leftOut } = search();
    status.textContent = !rowQuery() ? "" : `Found in ${many(found, "row")}; totals are of all rows.`
      + (leftOut ? ` Not searched: ${many(leftOut, "small row")} left out of the tables or their details.` : "");
  });
  return html("div", { class: "controls" }, searchBox("Search rows and their details", "search"), status);
}
