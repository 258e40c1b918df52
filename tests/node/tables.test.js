// Drives the pages that have only tables, and what every table does with its footer and columns.
import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { withPage } from "./browser.js";
import { demo } from "./tools.js";

const pages = [["latency", demo], ["critical-path", demo, "--process", "game"], ["events", demo], ["events", demo, "--phase", "Frame"]];

test("axe-core finds nothing serious in the pages of tables", async () => {
  for (const words of pages) {
    await withPage(words, async (page) => {
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
      assert.deepEqual(violations.filter(({ impact }) => ["serious", "critical"].includes(impact)).map(({ id }) => id), []);
      assert.ok(await page.locator("tbody").count() > 0);
    });
  }
});

test("one box searches all of latency's tables", () => withPage(pages[0], async (page) => {
  await page.getByLabel("Search rows").fill("ndis");
  assert.equal(await page.locator("table:has(mark)").count(), 4);
  assert.equal(await page.locator("tbody:visible:not(:has(mark))").count(), 0);
}));
