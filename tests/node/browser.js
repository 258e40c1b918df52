// Opens etlcmp's pages in headless Chromium.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { findProgram, writePage } from "./tools.js";

export const browser = await chromium.launch({ executablePath: findProgram("chromium") });
after(() => browser.close());

export const powerpoint = "../shared/traces/win7-powerpoint.zip";
export const needsCaptures = { skip: !existsSync(powerpoint) };

/** Opens a command's page, and fails on any console message, dialog or request. */
export async function withPage(words, check, options = {}) {
  const path = writePage(words);
  const page = await browser.newPage(options);
  const problems = [];
  page.setDefaultTimeout(20000);
  for (const kind of ["console", "pageerror", "dialog"]) page.on(kind, (what) => problems.push(`${kind}: ${what.text?.() ?? what}`));
  page.on("request", (request) => request.isNavigationRequest() || problems.push(request.url()));
  await page.goto(pathToFileURL(path).href);
  await check(page, path);
  assert.deepEqual(problems, []);
  await page.close();
}

/** As if the reader followed a link to the page. It returns once the page has handled that. */
export const goTo = (page, fragment) => page.evaluate((hash) => new Promise((resolve) => {
  addEventListener("hashchange", resolve, { once: true });
  location.hash = `${hash}&visit=${performance.now()}`;
}), fragment);

/** The cells' texts in one of the tables that follow the selection, by row. Hidden rows count too. */
export const rowsOf = (page, kind, part = "tbody") =>
  page.locator(`[data-rows=${kind}] ${part} tr`).evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));

/** The names in the visible rows of the table that the program wrote. */
export const writtenNames = (page) =>
  page.locator(":is(section, [data-rows=written]) > .scroll > table:has(.opener) > tbody:visible > tr:first-child > td:first-child").allTextContents();

export const numberIn = (text) => parseFloat(text.replaceAll(",", ""));
