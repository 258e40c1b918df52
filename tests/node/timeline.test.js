// Drives the report's chart over time, and the selection that it makes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { goTo, numberIn, rowsOf, withPage } from "./browser.js";
import { demo, etlcmp, scenario, simulated } from "./tools.js";

const chartOf = (page) => page.locator(".timeline svg");
const fragmentOf = (page) => page.evaluate(() => location.hash);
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
  assert.match(await fragmentOf(page), /^#from=(5|4\.99\d?)&to=10$/);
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
  assert.equal(await fragmentOf(page), "#from=1.5&to=5");
  await type("1,5", "");
  await page.getByRole("alert").getByText('"1,5" is no time').waitFor();
  await type("11", "12");
  await page.getByRole("alert").getByText("within 0 s to 10 s").waitFor();
  assert.equal(await fragmentOf(page), "#from=1.5&to=5");
  await page.getByRole("button", { name: "Zoom in" }).click();
  assert.match(await fragmentOf(page), /zoom=1\.15-5\.35$/);
  await goTo(page, "process=77&from=x");
  await page.getByText("that this page does not have").waitFor();
}));

test("the legend, a lane and a finding each select", () => withPage([demo], async (page) => {
  await page.locator(".legend").getByRole("button", { name: "audiodg.exe" }).click();
  assert.deepEqual((await rowsOf(page, "process")).map(([name]) => name), ["audiodg.exe (2840)"]);
  await page.locator("[data-kind=tables] article").getByText("is a phase lock").waitFor();
  const lane = await chartOf(page).getByText("Mixer").boundingBox();
  await page.mouse.click(lane.x + 300, lane.y + 20);
  assert.equal(await fragmentOf(page), "#thread=2844");
  await page.getByRole("button", { name: "Show in the chart" }).first().click();
  assert.equal(await fragmentOf(page), "#thread=5128&from=2&to=5");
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

test("the glitches are those that latency finds, and it says if there are more", async () => {
  const trace = scenario("glitches.etl", "machine cpus=1 duration=4s", "process name=daw.exe", "thread run=1ms period=5ms", "dpc cpu=0 driver=slow.sys at=2000500us length=3ms period=50ms");
  const late = JSON.parse(etlcmp("latency", trace, "--top", "0", "--format", "json")).worst_periods.filter(({ late_ms }) => late_ms >= 0.25);
  assert.ok(late.length > 30);
  await withPage([trace], async (page) => {
    const rows = page.locator("section:has(h2:text('Glitches')) tbody");
    await chartOf(page).getByText(String(late.length), { exact: true }).waitFor();
    assert.deepEqual([await chartOf(page).locator(".glitch").count(), await rows.count()], [late.length, late.length]);
    await page.getByLabel("Search rows").fill("slow.sys");
    await rows.locator("mark").first().waitFor();
    await rows.getByRole("button").first().click();
    assert.match(await fragmentOf(page), /from=[23][\d.]*&to=/);
  });
  await withPage([demo], async (page) => {
    await chartOf(page).getByText("200 of the worst").waitFor();
    await goTo(page, "process=2840");
    assert.equal(await chartOf(page).locator(".glitch").count(), 1);
    assert.equal(await page.locator("section:has(h2:text('Glitches')) tbody", { hasText: /Mixer.*ndis\.sys/ }).count(), 1);
  });
});

test("phases are drawn, and time outside one is not called unrecorded", () => withPage([demo, "--during", "Frame"], async (page) => {
  await page.locator(".legend").getByText("Outside Frame").waitFor();
  await page.locator(".readout").getByText("during Frame").waitFor();
  assert.equal(await page.locator(".legend").getByText("Not recorded").count(), 0);
  assert.equal(await chartOf(page).locator(".phase").count(), JSON.parse(etlcmp("events", demo, "--format", "json")).phases[0].count);
}));
