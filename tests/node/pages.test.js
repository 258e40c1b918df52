// Drives the HTML pages in headless Chromium: their tables, flame graphs and small charts.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { browser, needsCaptures, numberIn, powerpoint, withPage, writtenNames } from "./browser.js";
import { demo, etlcmp, failedDiff, history, scenario, scratchPath, simulated, troubledBatch } from "./tools.js";

const written = (page) => page.locator("[data-rows=written]");
const crowd = () => scenario("crowd.etl", "machine cpus=4 duration=1s",
  "process name=many.exe", "thread copies=40 run=300us wait=20ms", "thread name=Smallest run=1us wait=400ms",
  ...Array.from({ length: 30 }, (_, index) => `process name=p${index}.exe\nthread run=100us wait=20ms`));

test("the table sorts, searches and opens by keyboard", () => withPage([demo], async (page) => {
  await page.getByRole("button", { name: "Gap", exact: true }).first().press("Enter");
  assert.equal((await writtenNames(page))[0], "dwm.exe (1196)");
  await page.reload();
  assert.equal((await writtenNames(page))[0], "dwm.exe (1196)");
  await page.getByRole("button", { name: "Details of audiodg.exe (2840)" }).press("Space");
  await written(page).getByRole("cell", { name: "AudioEngine!Control.Poll", exact: true }).waitFor();
}));

test("a search of rows finds data only, opens it and highlights it", () => withPage([crowd()], async (page) => {
  assert.equal((await writtenNames(page)).length, 12);
  await page.getByRole("button", { name: "Show 20 more rows" }).first().click();
  assert.equal((await writtenNames(page)).length, 32);
  await page.getByLabel("Search rows").fill("thread");
  assert.deepEqual(await writtenNames(page), []);
  await page.getByLabel("Search rows").fill("SMALLest");
  assert.match(String(await writtenNames(page)), /^many\.exe \(\d+\)$/);
  assert.deepEqual(await written(page).locator("mark:visible").allTextContents(), ["Smallest"]);
  await page.getByLabel("Search rows").fill("");
  assert.equal(await page.locator("mark, .more:visible").count(), 0);
}));

test("a search of rows says what it could not search", () => withPage([crowd(), "--top", "2"], async (page) => {
  await page.getByLabel("Search rows").fill("p7.exe");
  await page.getByText("Not searched: 30 small rows").waitFor();
  await page.locator("[data-rows=thread] mark").waitFor();
}));

test("an open row fits a phone, and names stay in view", () => withPage([demo], async (page) => {
  await page.getByRole("button", { name: "Details of audiodg.exe" }).click();
  await page.locator(".scroll:visible").evaluateAll((boxes) => boxes.forEach((box) => (box.scrollLeft = 1000)));
  for (const part of [written(page).locator(".more:visible p"), ...["audiodg.exe (2840)", "Mixer (2844)"].map((name) => written(page).getByRole("button", { name, exact: true }))]) {
    const { x, width } = await part.first().boundingBox();
    assert.ok(x >= 0 && x + width <= 400, `${x} + ${width}`);
  }
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 400);
}, { viewport: { width: 400, height: 700 } }));

test("a page of some threads says so", () => withPage([demo, "--thread", "5128"], (page) =>
  page.getByText("only of --thread 5128. A process's figures are those of its selected threads").waitFor()));

async function searchFlame(page, query) {
  await page.getByLabel("Search functions").fill(query);
  return page.locator(".controls:has([aria-label^='Search functions']) [role=status]").textContent();
}

test("the flame graph's search finds real frames, by their whole names", () => {
  const long = `M!${"a".repeat(150)}Middle${"z".repeat(150)}`;
  return withPage([scenario("long.etl", "machine duration=1s", "process name=app.exe", `thread run=5ms wait=5ms stacks=${long}`, "thread run=5ms wait=5ms stacks=MM!f")], async (page) => {
    for (const madeUp of ["al", "all", "app.exe"]) assert.equal(await searchFlame(page, madeUp), "No frame matches.");
    for (const query of ["middle", "m", "mm!F"]) {
      assert.match(await searchFlame(page, query), /, [45]\d\.\d% of all/);
      assert.equal(await page.locator(".frame.match").count(), 1);
    }
  });
});

test("the flame graph's search agrees with --by module on a real capture", needsCaptures, () => withPage([powerpoint], async (page) => {
  const { processes } = JSON.parse(etlcmp(powerpoint, "--by", "module", "--format", "json"));
  for (const name of ["win32k.sys", "ntoskrnl.exe", "POWERPNT.EXE"]) {
    const rows = processes.flatMap(({ pid, modules }) => (pid ? modules.filter((module) => module.name === name) : []));
    const expected = rows.reduce((sum, row) => sum + row.inclusive_weight_ms, 0);
    assert.equal(numberIn((await searchFlame(page, name)).split(": ")[1]).toFixed(2), expected.toFixed(2));
    assert.ok((await page.locator(".frame.match, .frame.above-match").count()) > 2);
  }
  assert.match(await searchFlame(page, "win32k.sys"), /252\.54 ms/);
  assert.match(await searchFlame(page, "win32k.sys!0x1234"), /shown by module.*252\.54 ms/);
  await page.getByText(/Of [\d,]+ samples, [\d,]+ have/.exec(etlcmp("stacks", powerpoint))[0]).waitFor();
}));

test("zooming the flame graph moves nothing, and shows that frame's figures", () => withPage([demo], async (page) => {
  const frame = page.getByRole("button", { name: /^Game!Loader.Inflate: / });
  await frame.evaluate((node) => node.scrollIntoView());
  await page.mouse.wheel(0, -60);
  await page.waitForFunction(() => document.querySelector(".zoomed").getBoundingClientRect().top === 0);
  const [before, label] = [await frame.boundingBox(), await frame.getAttribute("aria-label")];
  await page.mouse.click(before.x + 5, before.y + 5);
  assert.equal((await frame.boundingBox()).y, before.y);
  assert.equal(await page.locator(".zoomed").textContent(), label.replace(": ", " "));
  assert.equal((await page.locator(".zoomed").boundingBox()).y, 0);
  assert.equal(await page.getByRole("button", { name: /^dwm.exe: / }).count(), 0);
  await page.reload();
  assert.equal(await frame.getAttribute("aria-current"), "true");
}));

test("a batch names its problems first, and marks them", () => withPage(troubledBatch(), async (page) => {
  const items = await page.locator("h1 ~ article").allTextContents();
  assert.match(items[0], /run3\.etl: over budget.*game\.exe=11s is exceeded/);
  assert.match(items[1], /run10\.etl: unfit.*the file is cut/);
  await page.getByText("Budget: 11,000 ms").waitFor();
  for (const mark of ["rect.failed", "rect.doubtful", "tbody[data-state=failed]", "tbody[data-state=doubtful]"]) assert.equal(await page.locator(mark).count(), 1);
  const runs = async () => (await writtenNames(page)).map((name) => /run\d+/.exec(name)[0]);
  assert.deepEqual(await runs(), ["run2", "run3", "run10"]);
  await page.getByRole("button", { name: "File" }).dblclick();
  assert.deepEqual(await runs(), ["run10", "run3", "run2"]);
  for (const [words, run] of [["over budget", "run3"], ["unfit", "run10"], ["is cut", "run10"], ["passed", "run2"]]) {
    await page.getByLabel("Search rows").fill(words);
    assert.deepEqual(await runs(), [run]);
  }
}));

test("each budget's chart marks traces by that budget alone", () => withPage([...troubledBatch(), "--budget", "dwm.exe=1s"], async (page) => {
  const failed = page.locator("[data-kind=bars]").filter({ has: page.locator("rect.failed") });
  await page.locator("[data-kind=bars]").last().locator("rect").first().waitFor();
  assert.equal(await failed.count(), 1);
}));

test("a diff names the function that grew most, even if a smaller one is surer", () => {
  const side = (name, hot, ...more) => scenario(name, "machine duration=20s", "process name=app.exe", `thread run=${hot}us period=10ms stacks=App!Hot`, ...more);
  return withPage(["diff", side("x.etl", 8000), side("y.etl", 8100, "thread run=1ms period=500ms stacks=App!Tiny"), "--process", "app", "--fail-over", "1%"], async (page) =>
    assert.match(await page.locator("article").first().textContent(), /App!Hot grew most/));
});

test("a failed diff begins with its files, its outcome and the cause", () => withPage(failedDiff(), async (page) => {
  assert.match(await page.locator("section").first().textContent(), /^The gate failed.*Base .*demo\.etl.*New .*slower\.etl.*Game!Extra\.Work grew most/s);
  await page.getByRole("cell", { name: "Game!Extra.Work" }).first().waitFor();
  assert.match(await searchFlame(page, "extra"), /base 0\.00 ms, new ([\d,.]+) ms, change \+\1 ms/);
}));

test("a hostile name stays text on every page", async () => {
  const name = '</script><img src=x onerror=alert(1)><!--"=SUM(A1).exe';
  const trace = simulated("odd.etl", `process name='${name}'`, "thread copies=2 run=50ms wait=1ms", `mark at=1s text='${name}'`);
  for (const words of [[trace], ["diff", demo, trace], ["batch", trace], ["trend", trace, "--process", "*"]]) {
    await withPage(words, async (page) => {
      await page.locator("figure svg > *").first().waitFor({ state: "attached" });
      assert.ok((await page.locator("main").innerText()).includes(name));
      assert.equal(await page.locator("img").count(), 0);
    });
  }
});

test("diff shows each run and a differential flame graph", () => {
  const runs = [1, 2, 3, 4].map((seed) => simulated(`${seed}.etl`, `machine seed=${seed}`, seed > 2 ? "thread run=1ms wait=3ms stacks=M!extra" : ""));
  return withPage(["diff", "--base", runs[0], runs[1], "--new", runs[2], runs[3], "--process", "System"], async (page) => {
    await page.locator("[data-kind=runs] circle").nth(3).waitFor();
    assert.equal(await page.getByRole("button", { name: /^M!extra: / }).textContent(), "\u25B2 M!extra");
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
  await page.getByText("Where the samples happened to fall").waitFor();
  await page.getByText("Details").nth(3).click();
  await page.getByRole("cell", { name: "Mixer (2844)", exact: true }).waitFor();
  assert.ok((await page.locator("main").boundingBox()).width <= 380);
}, { javaScriptEnabled: false, viewport: { width: 380, height: 700 } }));

test("a real capture's page is under 3 MB", needsCaptures, () => withPage([powerpoint], async (page, path) => {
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
