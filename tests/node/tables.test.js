// Drives the pages that have only tables, and what every table does with its footer and columns.
import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { goTo, withPage } from "./browser.js";
import { demo, scenario } from "./tools.js";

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

const crowd = scenario("crowd.etl", "machine cpus=4 duration=1s", "process name=many.exe", "thread copies=300 run=100us wait=50ms",
  ...Array.from({ length: 30 }, (_, index) => `process name=p${index}.exe\nthread run=100us wait=20ms`));
const footers = (table) => table.locator("> tfoot > tr:visible > td:first-child").allTextContents();

test("the sum of the rows that are left out shows only after all the others", async () => {
  await withPage([crowd, "--top", "20"], async (page) => {
    for (const [kind, rest] of [["written", "12 more"], ["thread", /^\d+ more$/]]) {
      const part = page.locator(`[data-rows=${kind}]`);
      const table = part.locator("> .scroll > table").first();
      assert.deepEqual(await footers(table), ["Total"]);
      await part.locator("> .expander").first().click();
      assert.match((await footers(table))[0], new RegExp(rest));
    }
  });
  await withPage(["diff", crowd, crowd, "--top", "20"], async (page) =>
    assert.deepEqual(await footers(page.locator("section > .scroll > table:has(> tfoot)")), ["Total (non-idle)"]));
});

test("a narrow page hides two columns of each table of both measures", () => withPage([demo], async (page) => {
  const headings = (kind) => page.locator(`[data-rows=${kind}] > .scroll > table > thead`).first().locator("th:visible").allTextContents();
  assert.deepEqual((await headings("written")).slice(1, 3), ["Weight", "CPU Usage"]);
  await goTo(page, "from=2&to=5");
  assert.deepEqual((await headings("thread")).slice(1, 3), ["Weight", "CPU Usage"]);
  assert.deepEqual((await headings("module")).slice(1), ["Count", "Weight", "%"]);
}, { viewport: { width: 400, height: 700 } }));
