// Drives the report's chart over time, and the selection that it makes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { goTo, numberIn, rowsOf, withPage } from "./browser.js";
import { demo, etlcmp, scenario, simulated } from "./tools.js";

const chartOf = (page) => page.locator(".timeline svg");
const fragmentOf = (page) => decodeURIComponent(new URL(page.url()).hash);
const tall = { viewport: { width: 1200, height: 1000 } };

/** Twelve steady processes, and one with less time than each that is busy for two seconds. */
const burst = scenario("burst.etl", "machine cpus=4 duration=60s",
  ...Array.from({ length: 12 }, (_, index) => `process name=steady${index}.exe\nthread wait=20ms run=1ms spread=30 stacks=s!main`),
  "process name=culprit.exe pid=5000", "thread tid=5004 from=30s to=32s wait=100us run=10ms stacks=culprit.exe!spin",
  ...["30s", "30100ms", "30200ms", "30300ms", "59900ms"].map((time) => `mark at=${time} text='something happens at ${time}'`));

/** The pixel of a time, given as a share of the whole, in the stacked processes. */
async function pointAt(page, share) {
  await chartOf(page).locator(".layer").first().waitFor();
  const grid = await chartOf(page).locator("line.grid").first().boundingBox();
  return [grid.x + share * grid.width, grid.y - 40];
}

test("a drag over a burst shows who caused it, and a reload keeps the view", () => withPage([burst], async (page) => {
  const [culprit] = JSON.parse(etlcmp(burst, "--process", "culprit", "--format", "json")).processes;
  const colourOf = (locator) => locator.first().evaluate((node) => node.style.getPropertyValue("--hue"));
  await page.mouse.move(...(await pointAt(page, 31 / 60)));
  assert.match(await page.locator(".tip").textContent(), /culprit\.exe \(5000\)[\d.]+ ms/);
  await page.mouse.move(...(await pointAt(page, 29 / 60)));
  await page.mouse.down();
  await page.mouse.move(...(await pointAt(page, 33 / 60)));
  await page.mouse.up();
  await page.getByLabel("Search functions").fill("culprit.exe");
  for (const isReloaded of [false, true]) {
    if (isReloaded) await page.reload();
    const [name, , , , usage] = (await rowsOf(page, "thread"))[0];
    assert.deepEqual([name, numberIn(usage)], ["culprit.exe (5000) thread 5004", culprit.cpu_usage_ms]);
    await chartOf(page).locator("text.lane").first().getByText("thread 5004").waitFor();
    await page.locator("[data-kind=flame]").getByText(/^For every process but Idle, from 2[89][\d.]* s to 33/).waitFor();
    assert.ok((await chartOf(page).locator(".band").boundingBox()).width > 50);
    assert.equal(await colourOf(page.locator(".frame.match")), await colourOf(page.locator(".legend").getByText("culprit.exe")));
  }
}, tall));

test("a drag may end outside the chart, and Back undoes it", () => withPage([demo], async (page) => {
  await page.mouse.move(...(await pointAt(page, 0.5001)));
  await page.mouse.down();
  await page.mouse.move(1199, 5);
  await page.mouse.up();
  assert.match(fragmentOf(page), /^#from=(5|4\.99\d?)&to=10$/);
  await page.goBack();
  await page.getByLabel("The selection").waitFor({ state: "hidden" });
  await page.locator("[data-rows=written]").waitFor();
}, tall));

test("a typed range takes units and marks, and explains what it cannot take", () => withPage([demo], async (page) => {
  async function type(from, to) {
    await page.getByLabel("From", { exact: true }).fill(from);
    await page.getByLabel("to", { exact: true }).fill(to);
    await page.keyboard.press("Enter");
  }
  await type(" 1502 MS", "Play");
  assert.equal(fragmentOf(page), "#from=1.5&to=5");
  await type("1,5", "");
  await page.getByRole("alert").getByText('"1,5" is no time').waitFor();
  await type("11", "12");
  await page.getByRole("alert").getByText("within 0 s to 10 s").waitFor();
  assert.equal(fragmentOf(page), "#from=1.5&to=5");
  await page.getByRole("button", { name: "Zoom in" }).click();
  assert.match(fragmentOf(page), /zoom=1\.15-5\.35$/);
  await goTo(page, "process=77&from=x");
  await page.getByText("that this page does not have").waitFor();
}));

test("the legend, a lane and a finding each select", () => withPage([demo], async (page) => {
  await page.locator(".legend").getByRole("button", { name: "audiodg.exe" }).click();
  assert.deepEqual((await rowsOf(page, "process")).map(([name]) => name), ["audiodg.exe (2840)"]);
  await page.locator("[data-kind=tables] article").getByText("is a phase lock").waitFor();
  const lane = await chartOf(page).getByText("Mixer").boundingBox();
  await page.mouse.click(lane.x + 300, lane.y + 20);
  assert.equal(fragmentOf(page), "#thread=2844");
  await page.getByRole("button", { name: "Show in the chart" }).first().click();
  assert.equal(fragmentOf(page), "#thread=5128&from=2&to=5");
}, tall));

test("no labels overprint, wide or narrow", async () => {
  for (const [trace, width] of [[burst, 1200], [burst, 400], [demo, 400]]) {
    await withPage([trace], async (page) => {
      await chartOf(page).locator(".mark-label").first().waitFor();
      const boxes = await chartOf(page).locator("text").evaluateAll((texts) => texts.map((text) => ({ text: text.textContent, ...text.getBoundingClientRect().toJSON() })));
      for (const a of boxes) {
        assert.ok(a.left >= 0 && a.right <= width, a.text);
        for (const b of boxes) assert.ok(a === b || a.right <= b.left || b.right <= a.left || a.bottom <= b.top + 1 || b.bottom <= a.top + 1, `${a.text} and ${b.text}`);
      }
    }, { viewport: { width, height: 800 } });
  }
});

test("an unknown measure is no line at 0%, and no 0 in a table", async () => {
  await withPage([simulated("late.etl", "sampler from=5s")], async (page) => {
    const [middle] = await pointAt(page, 0.5);
    assert.ok((await chartOf(page).locator(".other-measure").boundingBox()).x > middle - 10);
    await goTo(page, "from=1&to=2&stack=weight");
    await page.getByText("Weight not recorded").waitFor();
    await page.locator(".legend").getByText("Not recorded").waitFor();
    assert.deepEqual((await rowsOf(page, "process"))[1].slice(1, 4), ["-", "-", "-"]);
  });
  await withPage([simulated("samples.etl", "file switches=none")], async (page) => {
    await page.getByText("CPU Usage not recorded").waitFor();
    assert.equal(await chartOf(page).locator(".other-measure").getAttribute("d"), "");
  });
});

test("the glitches are those that latency finds, and phases are drawn", () => withPage([demo], async (page) => {
  const latency = JSON.parse(etlcmp("latency", demo, "--process", "*", "--format", "json"));
  const periods = new Map(latency.periodic_threads.map(({ tid, period_ms }) => [tid, period_ms]));
  const late = latency.worst_periods.filter(({ tid, late_ms }) => late_ms >= periods.get(tid) / 20);
  const rows = page.locator("section:has(h2:text('Glitches')) tbody");
  await chartOf(page).locator(".glitch").first().waitFor();
  assert.deepEqual([await chartOf(page).locator(".glitch").count(), await rows.count()], [late.length, late.length]);
  assert.equal(await chartOf(page).locator(".phase").count(), JSON.parse(etlcmp("events", demo, "--format", "json")).phases[0].count);
  await rows.filter({ hasText: "ndis.sys" }).getByRole("button").click();
  assert.match(fragmentOf(page), /^#from=6\.[45]\d*&to=6\.5\d*$/);
}));
