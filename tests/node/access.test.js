// Checks every kind of page with axe-core, and in Firefox.
import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import puppeteer from "puppeteer-core";
import { goTo, withPage } from "./browser.js";
import { demo, failedDiff, findProgram, history, troubledBatch, writePage } from "./tools.js";

const pages = { report: [demo], diff: failedDiff(), batch: troubledBatch(), trend: ["trend", history()] };

for (const [name, words] of Object.entries(pages)) {
  test(`axe-core finds nothing serious: ${name}`, async () => {
    for (const [colorScheme, width] of [["light", 1200], ["dark", 400]]) {
      await withPage(words, async (page) => {
        await page.evaluate(axe.source);
        for (const fragment of ["", "search=game&find=game", "from=2&to=5&thread=5128"]) {
          await goTo(page, fragment);
          const { violations, passes } = await page.evaluate(() => window.axe.run({ preload: false }));
          const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
          assert.deepEqual(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme}, ${id}: ${html}`)), []);
          assert.ok(passes.some(({ id }) => id === "color-contrast"));
        }
      }, { colorScheme, viewport: { width, height: 900 } });
    }
  });
}

// Playwright drives only its own build of Firefox, so this goes through Puppeteer.
test("Firefox draws every page, and gives Chromium's figures for a dragged range", async (context) => {
  const firefox = await puppeteer.launch({ browser: "firefox", executablePath: findProgram("firefox", "firefox-esr"), defaultViewport: { width: 1200, height: 1000 } });
  context.after(() => firefox.close());
  const [page, problems] = [await firefox.newPage(), []];
  page.on("pageerror", (error) => problems.push(error.message));
  for (const words of Object.values(pages).reverse()) {
    await page.goto(pathToFileURL(writePage(words)).href);
    await page.waitForFunction(() => [...document.querySelectorAll("figure")].every((figure) => figure.querySelector("svg > *, .frame, td")));
  }
  const { x, y } = await (await page.$(".timeline svg")).boundingBox();
  await page.mouse.move(x + 300, y + 100);
  await page.mouse.down();
  await page.mouse.move(x + 600, y - 100);
  await page.mouse.up();
  const figuresIn = (browsed) => browsed.evaluate(() => [...document.querySelectorAll("[data-rows=thread] td, .zoomed")].map((node) => node.textContent));
  const fragment = await page.evaluate(() => location.hash);
  assert.match(fragment, /^#from=2\.\d+&to=[45][\d.]*$/);
  await withPage(pages.report, async (chromium) => {
    await goTo(chromium, fragment);
    assert.deepEqual(await figuresIn(page), await figuresIn(chromium));
  });
  assert.deepEqual(problems, []);
});
