// What the reader has selected, zoomed to and searched for. It lives in the URL's fragment, so a
// reload or a copied link keeps it, and Back undoes a selection.
import { html } from "./dom.js";

/** @typedef {Record<string, string | null>} Changes Null removes a key. */

let params = new URLSearchParams(location.hash.slice(1));
/** @type {(() => void)[]} */
const watchers = [];

export const viewValue = (/** @type {string} */ key) => params.get(key) ?? "";

/** Calls `action` now, and whenever one of the keys changes. @param {string[]} keys @param {() => void} action */
export function watchView(keys, action) {
  let seen = "";
  const check = () => {
    const values = JSON.stringify(keys.map(viewValue));
    if (values === seen) return;
    seen = values;
    action();
  };
  watchers.push(check);
  check();
}

/** A minor change, such as typing, adds no step to the browser's history. @param {Changes} changes */
export function changeView(changes, isMinor = false) {
  const before = String(params);
  for (const [key, value] of Object.entries(changes)) {
    if (value) params.set(key, value);
    else params.delete(key);
  }
  if (String(params) === before) return;
  for (const check of watchers) check();
  history[isMinor ? "replaceState" : "pushState"](null, "", `#${params}`);
}

addEventListener("hashchange", () => {
  params = new URLSearchParams(location.hash.slice(1));
  for (const check of watchers) check();
});

/** A box for one of the view's keys. @param {string} label @param {string} key */
export function searchBox(label, key) {
  const box = html("input", { type: "search", size: 32, placeholder: label, "aria-label": label });
  box.addEventListener("input", () => changeView({ [key]: box.value }, true));
  watchView([key], () => box.value !== viewValue(key) && (box.value = viewValue(key)));
  return box;
}
