// Compares the page's figures for seeded selections with the command line's.
import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { goTo, needsCaptures, numberIn, powerpoint, rowsOf, withPage } from "./browser.js";
import { demo, etlcmp, scenario, simulated } from "./tools.js";

const ROUNDS = 6 * Number(process.env.ETLCMP_ROUNDS ?? 1);

function seeded(seed) {
  return (count) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * count);
}

/** The page shows two decimals. A dash is right only for a measure that it says was not recorded. */
function assertFigures(cells, expected, what) {
  for (const [index, value] of expected.entries()) {
    const isRight = cells[index + 1] === "-" ? value === null || (value === 0 && /not recorded|outside/.test(what)) : value !== null && Math.abs(numberIn(cells[index + 1]) - value) < 0.00501;
    assert.ok(isRight, `${what}: ${cells} is not ${expected}`);
  }
}

const figuresOf = (row) => [row.samples, row.weight_ms, row.weight_percent, row.cpu_usage_ms, row.cpu_usage_percent];
const sumOf = (rows, key) => rows.reduce((sum, row) => sum + row[key], 0);

/** Every row of the page's table is one of the command line's, and its total is theirs. */
async function compareRows(page, kind, expected, isSame, what, keys = figuresOf) {
  const rows = await rowsOf(page, kind);
  for (const cells of rows.filter(([name]) => !name.startsWith("Small "))) {
    const same = expected.filter((row) => isSame(row, cells[0]));
    assert.ok(same.length > 0, `${what}: ${cells[0]} is only on the page`);
    // A reused ID has several rows.
    if (same.length === 1) assertFigures(cells, keys(same[0]), what);
  }
  const total = (await rowsOf(page, kind, "tfoot")).at(-1) ?? rows[0] ?? ["", "0", "0"];
  assertFigures(total, [sumOf(expected, "samples"), sumOf(expected, "weight_ms")], `${what}, all of ${kind}`);
}

function mergedByName(rows) {
  const merged = new Map();
  for (const { name, samples, weight_ms } of rows.filter((row) => row.samples > 0)) {
    const before = merged.get(name) ?? { samples: 0, weight_ms: 0 };
    merged.set(name, { name, samples: before.samples + samples, weight_ms: before.weight_ms + weight_ms });
  }
  return [...merged.values()];
}

/** Runs the command that the page gives for its selection. Returns whether it gives one. */
async function compareSelection(page, words) {
  const command = await page.locator("[data-kind=tables] .hint code").allTextContents();
  if (command.length === 0) return false;
  const what = `${command}: ${await page.locator("[data-kind=timeline] .readout").textContent()}`;
  const percentOf = words.includes("--percent-of") ? words.slice(-2) : [];
  const hasSamples = (await page.locator("[data-kind=flame]").count()) > 0;
  const { processes } = JSON.parse(etlcmp(words[0], ...command[0].split(" ").slice(2), ...percentOf, ...(hasSamples ? ["--by", "function"] : []), "--format", "json"));
  const busy = processes.filter(({ pid }) => pid !== 0);
  await compareRows(page, "process", processes, (row, name) => name.endsWith(`(${row.pid})`), what);
  await compareRows(page, "thread", busy.flatMap(({ threads }) => threads), (row, name) => new RegExp(`[( ]${row.tid}\\)?$`).test(name), what);
  if (!hasSamples || (await page.getByText("does not keep the code").count()) > 0) return true;
  for (const kind of ["module", "function"]) {
    const expected = mergedByName(busy.flatMap((process) => process[`${kind}s`]));
    await compareRows(page, kind, expected, (row, name) => name === row.name, what, (row) => [row.samples, row.weight_ms]);
  }
  const flame = await page.locator(".zoomed").textContent();
  assertFigures(["", /^All (\S+)/.exec(flame)?.[1] ?? "0"], [sumOf(busy, "weight_ms")], `${what}, the flame graph`);
  return true;
}

async function compareSeeded(page, words, seed) {
  const pick = seeded(seed);
  const { range } = JSON.parse(etlcmp(...words, "--format", "json"));
  let compared = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const length = range.to_ms - range.from_ms;
    const from = range.from_ms + (round === 0 ? 0 : pick(length * 0.9));
    const to = round === 1 ? range.to_ms : from + 1 + pick((range.to_ms - from) / (round % 2 ? 1 : 20));
    await goTo(page, `from=${from / 1000}&to=${to / 1000}`);
    const names = page.locator(`[data-rows=${round % 3 === 1 ? "process" : "thread"}] button.link:visible`);
    if (round % 3 > 0 && (await names.count()) > 0) await names.nth(pick(await names.count())).click();
    compared += await compareSelection(page, words);
  }
  assert.ok(compared > ROUNDS / 2);
}

const lossy = () => simulated("lossy.etl", "loss cpu=1 at=3s length=2s", "file switches_from=1s");
const built = () => scenario("build.etl", readFileSync("testdata/scenarios/build.txt", "utf8"));
const cases = {
  "the demo": () => [demo],
  "a page of part of a trace": () => [demo, "--from", "1.2345s", "--to", "8.7s"],
  "a page of two processes": () => [demo, "--process", "game", "--process", "dwm", "--percent-of", "selection"],
  "a page of some threads": () => [demo, "--thread", "Worker"],
  "a page of one service": () => [built(), "--process", "svchost:EventLog"],
  "a phase": () => [demo, "--during", "Frame"],
  "percentages of the busy time": () => [demo, "--percent-of", "busy"],
  "lost events, without DPC and ISR time": () => [lossy(), "--exclude-dpc-isr", "--percent-of", "core"],
  "samples alone": () => [simulated("samples.etl", "file switches=none")],
  "switches alone": () => [simulated("switches.etl", "sampler from=100s")],
};
for (const [index, [name, wordsOf]] of Object.entries(cases).entries()) {
  test(`selections agree with the command line: ${name}`, () => {
    const words = wordsOf();
    return withPage(words, (page) => compareSeeded(page, words, index + 1001));
  });
}

for (const words of [[powerpoint], [powerpoint, "--exclude-dpc-isr"], ["../shared/traces/win11-filtered.etl"], ["../shared/traces/win8-samples-only.etl.zip"]]) {
  test(`selections agree with the command line: ${words.join(" ")}`, needsCaptures, () => withPage(words, (page) => compareSeeded(page, words, 2001)));
}

test("one lifetime of a reused ID has its own figures, and its own command", () => {
  const words = [scenario("reused.etl", "machine duration=2s", "process name=cc.exe from=1ms to=90ms copies=9 every=200ms ids=2", "thread run=3ms wait=1ms spread=50 to=80ms")];
  return withPage(words, async (page) => {
    await page.locator("tbody[data-select^=process][data-select*=_] .link").first().click();
    assert.equal((await rowsOf(page, "process")).length, 1);
    const command = await page.locator("[data-kind=tables] .hint code").textContent();
    const { processes } = JSON.parse(etlcmp(...words, ...command.split(" ").slice(2), "--format", "json"));
    assert.deepEqual(processes.filter(({ runs }) => runs > 0).map((row) => row.cpu_usage_ms.toFixed(2)), [(await rowsOf(page, "process"))[0][4]]);
  });
});

test("a page that must fold keeps its size, its totals and a short burst", () => {
  const pick = seeded(3001);
  const stacks = () => Array.from({ length: 4 }, () => Array.from({ length: 8 }, () => `m${pick(3)}!${"LongName".repeat(40)}${pick(3000)}`).join(">")).join();
  const thread = (more) => `thread run=${200 + pick(400)}us wait=40ms spread=60 ${more}`;
  const words = [scenario("large.etl", "machine cpus=16 duration=12s",
    "process name=server.exe", ...Array.from({ length: 500 }, () => thread(`stacks=${stacks()}`)),
    ...Array.from({ length: 500 }, (_, index) => `process name=p${index}.exe\n${thread("")}`),
    "process name=burst.exe pid=90000", "thread from=6s to=6100ms run=10ms wait=100us stacks=burst!main>burst!spin")];
  return withPage(words, async (page, path) => {
    assert.ok(statSync(path).size < 10e6);
    await page.getByText("adds together what is small").waitFor();
    await compareSeeded(page, words, 3002);
    await goTo(page, "from=6&to=6.08");
    assert.equal((await rowsOf(page, "process")).find(([name]) => !/^(Idle|Small|server)/.test(name))[0], "burst.exe (90000)");
    await goTo(page, "process=90000");
    await page.getByRole("button", { name: /^burst!spin: / }).waitFor();
  });
});
