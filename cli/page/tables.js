// Lets a table be sorted, searched and opened, and shows only its first rows until asked.
// Each row is a tbody, whose second tr holds its details if it has any.
import { button, child, html } from "./dom.js";
import { many } from "./numbers.js";
import { markMatches } from "./search.js";
import { changeView, viewValue, watchView } from "./view.js";

const ROWS_AT_FIRST = 12;

/** @param {HTMLTableSectionElement} body @param {boolean} isOpen */
function setOpen(body, isOpen) {
  body.rows[1].hidden = !isOpen;
  child(body, ".opener").setAttribute("aria-expanded", String(isOpen));
}

/** Moves the way to a row's details into its first cell. @param {HTMLTableSectionElement} body */
function makeOpenable(body) {
  const [cell] = body.rows[0].cells;
  const details = child(body.rows[1], "details");
  details.replaceWith(html("div", {}, ...[...details.children].slice(1)));
  const opener = button("", () => setOpen(body, body.rows[1].hidden), { class: "opener", "aria-label": `Details of ${cell.textContent}` });
  cell.prepend(opener);
  cell.addEventListener("click", (event) => event.target === cell && opener.click());
  setOpen(body, false);
}

/** Headings and explanations are not searched, but the reason why a row is marked is. @param {HTMLTableSectionElement} body */
const textsOf = (body) => [
  ...[...body.rows[0].cells].filter((cell) => !cell.classList.contains("n")),
  ...(body.dataset.state ? body.querySelectorAll(".more p") : []),
];

export class Table {
  /** @param {HTMLTableElement} element @param {string} sortKey The view's key for its order; empty if that is not kept. */
  constructor(element, sortKey, rowsAtFirst = ROWS_AT_FIRST) {
    this.element = element;
    this.sortKey = sortKey;
    this.headings = [...element.rows[0].cells];
    this.unsorted = [...element.tBodies];
    this.rowsAtFirst = rowsAtFirst;
    this.showsAll = false;
    this.query = "";
    /** The rows that a search has found, or null for all. @type {Set<Element> | null} */
    this.found = null;
    /** The rows that it opened. @type {HTMLTableSectionElement[]} */
    this.opened = [];
    /** @type {Map<Element, Table[]>} */
    this.details = new Map();
    this.expander = button("", () => {
      this.showsAll = !this.showsAll;
      this.showRows();
    }, { class: "expander" });
    element.parentElement?.after(this.expander);
    for (const heading of this.headings) {
      if (heading.textContent) heading.replaceChildren(button(heading.textContent, () => this.sortBy(heading), { class: "sorter" }));
    }
    for (const body of element.tBodies) {
      if (body.rows.length < 2) continue;
      makeOpenable(body);
      this.details.set(body, [...body.querySelectorAll("table")].map((table) => new Table(table, "", 8)));
    }
    if (sortKey) watchView([sortKey], () => this.setOrder(Number(viewValue(sortKey))));
    else this.showRows();
  }

  /** @param {HTMLTableCellElement} heading */
  sortBy(heading) {
    const before = heading.getAttribute("aria-sort");
    const isDescending = before ? before === "ascending" : heading.classList.contains("n");
    const order = (isDescending ? -1 : 1) * (heading.cellIndex + 1);
    if (this.sortKey) changeView({ [this.sortKey]: String(order) }, true);
    else this.setOrder(order);
  }

  /** @param {number} order A column's number from 1, which is negative for descending; 0 for none. */
  setOrder(order) {
    const wasSorted = this.headings.some((heading) => heading.hasAttribute("aria-sort"));
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    this.headings[Math.abs(order) - 1]?.setAttribute("aria-sort", order < 0 ? "descending" : "ascending");
    if (wasSorted) for (const body of this.unsorted) this.element.insertBefore(body, this.element.tFoot);
    this.sort();
    this.showRows();
  }

  /** For when its rows have been replaced. */
  takeRows() {
    this.unsorted = [...this.element.tBodies];
    this.sort();
  }

  sort() {
    const heading = this.headings.find((cell) => cell.hasAttribute("aria-sort"));
    if (!heading) return;
    const sign = heading.getAttribute("aria-sort") === "descending" ? -1 : 1;
    const collator = new Intl.Collator("en", { numeric: true });
    const rows = [...this.element.tBodies].map((body) => {
      const text = body.rows[0].cells[heading.cellIndex].textContent ?? "";
      return { body, text, value: parseFloat(text.replaceAll(",", "")) };
    });
    rows.sort((a, b) => {
      if (!heading.classList.contains("n")) return sign * collator.compare(a.text, b.text);
      // Unknown figures stay last either way.
      return sign * (a.value - b.value) || Number(Number.isNaN(a.value)) - Number(Number.isNaN(b.value));
    });
    for (const { body } of rows) this.element.insertBefore(body, this.element.tFoot);
  }

  showRows() {
    const bodies = [...this.element.tBodies];
    for (const body of bodies) body.hidden = this.found !== null && !this.found.has(body);
    const rows = bodies.filter((body) => !body.hidden);
    // A button is not worth it for a row or two, and a marked row is never put behind it.
    const later = rows.length > this.rowsAtFirst + 2 ? rows.slice(this.rowsAtFirst).filter((body) => !body.dataset.state) : [];
    for (const body of later) body.hidden = !this.showsAll;
    this.expander.hidden = later.length === 0;
    this.expander.textContent = this.showsAll ? "Show fewer rows" : `Show ${many(later.length, "more row")}`;
    // The sum of the rows that the page lacks would pass for that of all the hidden ones.
    const rest = /** @type {HTMLElement | null | undefined} */ (this.element.tFoot?.querySelector("[data-rest]"));
    if (rest) rest.hidden = later.length > 0 && !this.showsAll;
  }

  /**
   * Keeps the rows that have the query, and opens those that have it in their details. Returns their number.
   * @param {string} query @param {boolean} keepsAll It only highlights.
   * @returns {number}
   */
  search(query, keepsAll = false) {
    const found = new Set();
    // Without a query now or before, there is nothing to highlight or to undo.
    const bodies = query || this.query ? this.element.tBodies : [];
    this.query = query;
    for (const body of this.opened.splice(0)) setOpen(body, false);
    for (const body of bodies) {
      const isOwn = markMatches(textsOf(body), query);
      const inDetails = (this.details.get(body) ?? []).filter((table) => table.search(query, isOwn) > 0);
      if (isOwn || inDetails.length > 0) found.add(body);
      if (body.rows[1]?.hidden && (isOwn ? body.rows[1].querySelector("p > mark") : inDetails.length > 0)) this.opened.push(body);
    }
    for (const body of this.opened) setOpen(body, true);
    this.found = query && !keepsAll ? found : null;
    this.element.classList.toggle("without-matches", this.found?.size === 0);
    this.showRows();
    return found.size;
  }

  /** The rows of it and of its details that the page does not have. */
  countLeftOut() {
    return [this.element, ...this.element.querySelectorAll("table")].reduce((count, table) => count + Number(table.dataset.leftOut ?? 0), 0);
  }
}
