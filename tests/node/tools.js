import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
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
