// Drives the HTML pages in headless Chromium.
import assert from "node:assert/strict";
import { existsSync, statSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { demo, etlcmp, history, run, scratchPath, simulated } from "./tools.js";

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? run("which", "chromium").trim() });
after(() => browser.close());

/** Opens a command's page, and fails on any console message, dialog or request. */
async function withPage(words, check, options = {}) {
  const path = scratchPath("page.html");
  etlcmp(...words, "--format", "html", "-o", path);
  const page = await browser.newPage(options);
  const problems = [];
  for (const kind of ["console", "pageerror", "dialog"]) page.on(kind, (what) => problems.push(`${kind}: ${what.text?.() ?? what}`));
  page.on("request", (request) => request.isNavigationRequest() || problems.push(request.url()));
  await page.goto(pathToFileURL(path).href);
  await check(page, path);
  assert.deepEqual(problems, []);
  await page.close();
}

const names = (page) => page.locator("main > .scroll > table > tbody:visible > tr:first-child > td:first-child").allTextContents();

test("the table sorts, searches and opens by keyboard", () => withPage([demo], async (page) => {
  await page.getByRole("button", { name: "Gap", exact: true }).first().press("Enter");
  assert.equal((await names(page))[0], "dwm.exe (1196)");
  await page.getByLabel("Search rows").fill("mixer");
  assert.deepEqual(await names(page), ["audiodg.exe (2840)"]);
  assert.equal(await page.getByRole("cell", { name: "Mixer (2844)", exact: true }).count(), 0);
  await page.getByRole("button", { name: "audiodg.exe (2840)" }).press("Space");
  await page.getByRole("cell", { name: "Mixer (2844)", exact: true }).waitFor();
  await page.getByRole("cell", { name: "AudioEngine!Control.Poll", exact: true }).waitFor();
}));

test("the timeline and the flame graph zoom", () => withPage([demo], async (page) => {
  const timeline = page.locator("[data-kind=timeline]");
  await timeline.getByText("0.000 s to 10.000 s").waitFor();
  await timeline.getByRole("button", { name: "Zoom in" }).click();
  await timeline.getByText("2.500 s to 7.500 s").waitFor();
  const flame = page.locator("[data-kind=flame]");
  await flame.getByLabel("Search functions").fill("physics");
  assert.equal(await flame.locator(".match").count(), 2);
  await flame.getByRole("button", { name: "Game!Physics.Step" }).press("Enter");
  assert.match(await page.evaluate(() => document.activeElement.style.width), /^100%/);
  assert.equal(await flame.getByRole("button", { name: "dwm.exe" }).count(), 0);
}));

test("a hostile name stays text on every page", async () => {
  const name = '</script><img src=x onerror=alert(1)><!--"=SUM(A1).exe';
  const trace = simulated("odd.etl", `process name='${name}'`, "thread copies=2 run=50ms wait=1ms", `mark at=1s text='${name}'`);
  for (const words of [[trace], ["diff", demo, trace], ["batch", trace], ["trend", trace, "--process", "*"]]) {
    await withPage(words, async (page) => {
      await page.locator("figure svg > *").first().waitFor({ state: "attached" });
      assert.ok((await page.locator("table").first().textContent()).includes(name));
      assert.equal(await page.locator("img").count(), 0);
    });
  }
});

test("diff shows each run and a differential flame graph", () => {
  const runs = [1, 2, 3, 4].map((seed) => simulated(`${seed}.etl`, `machine seed=${seed}`, seed > 2 ? "thread run=1ms wait=3ms stacks=M!extra" : ""));
  return withPage(["diff", "--base", runs[0], runs[1], "--new", runs[2], runs[3], "--process", "System"], async (page) => {
    await page.locator("[data-kind=runs] circle").nth(3).waitFor();
    assert.equal(await page.getByRole("button", { name: "M!extra:" }).textContent(), "\u25B2 M!extra");
  });
});

test("trend shows each run as a dot by host, and can scale the hosts alike", () => withPage(["trend", history()], async (page) => {
  const chart = page.locator("[data-kind=history]");
  const heights = async (host) => (await chart.locator(`circle.${host}:not(.odd)`).evaluateAll((dots) => dots.map((dot) => dot.cy.baseVal.value)));
  const apart = async () => Math.abs((await heights("host0"))[0] - (await heights("host1"))[0]);
  await chart.locator("circle.odd").hover();
  await chart.getByRole("status").getByText(/07\.json: .* odd, rig-a, .*commit=c7/).waitFor();
  assert.equal(await chart.locator("circle").count(), 24);
  const before = await apart();
  await chart.getByLabel("Scale to").check();
  assert.ok((await apart()) < before / 4);
}));

test("it reads without JavaScript, and fits a phone", () => withPage([demo], async (page) => {
  await page.getByText("is a phase lock").last().waitFor();
  await page.getByText("Details").nth(3).click();
  await page.getByRole("cell", { name: "Mixer (2844)", exact: true }).waitFor();
  assert.ok((await page.locator("main").boundingBox()).width <= 380);
}, { javaScriptEnabled: false, viewport: { width: 380, height: 700 } }));

const capture = "../shared/traces/win7-powerpoint.zip";
test("a real capture's page is under 3 MB", { skip: !existsSync(capture) }, () => withPage([capture], async (page, path) => {
  assert.ok(statSync(path).size < 3e6);
  await page.locator("[data-kind=flame]").getByRole("button", { name: "POWERPNT.EXE:" }).first().waitFor();
}));

test("speedscope opens folded stacks", async () => {
  etlcmp("export", demo, "--process", "game", "-o", scratchPath("demo.folded"));
  const samples = JSON.parse(etlcmp(demo, "--process", "game", "--format", "json")).processes[0].samples;
  const page = await browser.newPage();
  await page.route(/^http/, (route) => route.abort());
  await page.goto(pathToFileURL("tests/node/node_modules/speedscope/dist/release/index.html").href);
  await page.locator("input[type=file]").setInputFiles(scratchPath("demo.folded"));
  await page.waitForFunction(() => document.title.includes("demo.folded"));
  await page.getByText("Sandwich").click();
  await page.getByText("Game!Physics.Collide").waitFor();
  await page.getByText(`${samples.toLocaleString("en-US")} (100%)`).waitFor();
});
