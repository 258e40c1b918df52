// node bench/select.mjs NAME PAGE: prints how long a report's page takes to open, and to draw each of some
// seeded selections, from the change of its URL until the next frame is painted.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const SELECTIONS = 40;
const { chromium } = createRequire(new URL("../tests/node/", import.meta.url))("playwright-core");
const [name, path] = process.argv.slice(2);

/** Runs in the page. Every fourth selection is of everything, which is the slowest to add up. */
async function timeSelections(count) {
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const length = parseFloat(/ to ([\d.]+) s/.exec(document.querySelector("[data-kind=timeline] .readout").textContent)[1]);
  const owners = [...document.querySelectorAll("tbody[data-select^=process], tbody[data-select^=thread]")].slice(1, 12).map((row) => row.dataset.select);
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const times = [];
  for (let round = 0; round < count; round++) {
    const [from, to] = [random(), random()].map((share) => share * length).sort((a, b) => a - b);
    const range = `from=${from}&to=${to}`;
    await painted();
    const start = performance.now();
    await new Promise((resolve) => {
      addEventListener("hashchange", resolve, { once: true });
      location.hash = [range, owners[Math.floor(random() * owners.length)], range, "from=0"][round % 4];
    });
    await painted();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b);
}

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim() });
const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
await page.goto(pathToFileURL(path).href);
const opening = await page.evaluate(() => performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd);
const times = await page.evaluate(timeSelections, SELECTIONS);
await browser.close();
console.log(`${name.padEnd(34)} a page of ${(statSync(path).size / 1e6).toFixed(1)} MB opens in ${opening.toFixed(0)} ms; a selection takes ${times[SELECTIONS / 2].toFixed(0)} ms, and at most ${times.at(-1).toFixed(0)} ms`);
