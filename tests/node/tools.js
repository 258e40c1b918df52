import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const build = process.env.ETLCMP_BUILD ?? "build-test";
const scratch = mkdtempSync(join(tmpdir(), "etlcmp-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export const demo = join(build, "testdata/demo.etl");
export const scratchPath = (name) => join(scratch, name);
export const run = (program, ...words) => execFileSync(program, words, { encoding: "utf8", maxBuffer: 1 << 30, stdio: "pipe" });
export const etlcmp = (...words) => run(join(build, "etlcmp"), ...words);

/** The manual's history of 24 nights. */
export function history() {
  run("testdata/make-history", join(build, "testdata/etlsim"), join(build, "etlcmp"), scratchPath("history"));
  return scratchPath("history");
}

export function simulated(name, ...lines) {
  run(join(build, "testdata/etlsim"), "testdata/scenarios/demo.txt", scratchPath(name), ...lines);
  return scratchPath(name);
}

/** A trace of these lines alone, without the demo's. */
export function scenario(name, ...lines) {
  writeFileSync(scratchPath("scenario.txt"), lines.join("\n"));
  run(join(build, "testdata/etlsim"), scratchPath("scenario.txt"), scratchPath(name));
  return scratchPath(name);
}

/** From the variable of that name in capitals, or else from PATH. */
export const findProgram = (name, ...others) =>
  process.env[name.toUpperCase()] ?? spawnSync("which", [name, ...others], { encoding: "utf8" }).stdout.split("\n")[0];

let pagesWritten = 0;

/** Returns its path. A gate may fail. */
export function writePage(words) {
  const path = scratchPath(`page${pagesWritten++}.html`);
  const { stderr } = spawnSync(join(build, "etlcmp"), [...words, "--format", "html", "-o", path], { encoding: "utf8" });
  assert.ok(existsSync(path), stderr);
  return path;
}

/** A batch with a cut trace and one over the budget that it returns too. */
export function troubledBatch() {
  const files = [10, 2, 3].map((run) => simulated(`run${run}.etl`, `machine seed=${run}`, ...(run === 3 ? ["process name=game.exe pid=7000", "thread run=5ms wait=5ms"] : [])));
  truncateSync(files[0], 2400001);
  return ["batch", ...files, "--budget", "game.exe=11s"];
}

/** A gate that fails because Game!Extra.Work is new. */
export const failedDiff = () =>
  ["diff", demo, simulated("slower.etl", "process name=game.exe pid=7000", "thread run=5ms wait=5ms stacks=Game!Extra.Work"), "--process", "game", "--fail-over", "5%"];
