// Checks the output with other people's readers.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import Ajv from "ajv";
import { demo, etlcmp, history, run, scratchPath, simulated } from "./tools.js";

test("go tool pprof reads the pprof export", () => {
  etlcmp("export", demo, "--format", "pprof", "-o", scratchPath("demo.pb.gz"));
  const top = run("go", "tool", "pprof", "-top", "-sample_index=samples", scratchPath("demo.pb.gz"));
  const report = JSON.parse(etlcmp(demo, "--by", "function", "--format", "json"));
  const [hottest] = report.processes.find(({ name }) => name === "game.exe").functions;
  assert.match(top, new RegExp(`of ${report.trace.samples} total`));
  assert.match(top, new RegExp(`^ *${hottest.samples} .* ${hottest.name}$`, "m"));
});

function traceOfInlinedCode() {
  const objects = ["first", "second"].map((name) => {
    run("clang", "--target=x86_64-windows-msvc", "-std=c++17", "-O2", "-fno-exceptions", "-g", "-gcodeview", "-c", `tests/fixtures/inlined/${name}.cpp`, "-o", scratchPath(`${name}.o`));
    return scratchPath(`${name}.o`);
  });
  run("lld-link", "/dll", "/noentry", "/nodefaultlib", "/debug", `/out:${scratchPath("inlined.dll")}`, ...objects);
  const guid = run("llvm-pdbutil", "dump", "-summary", scratchPath("inlined.pdb")).match(/GUID: \{(.*)\}/)[1].replaceAll("-", "");
  const stacks = Array.from({ length: 30 }, (_, at) => `a.dll!${(0x1040 + 6 * at).toString(16).replace(/^/, "0x")}`);
  return simulated("inlined.etl", `module name=a.dll pdb=inlined.pdb guid=${guid} age=1`, "process name=app.exe", `thread run=9ms wait=1ms stacks=${stacks}`);
}

const withLines = [traceOfInlinedCode(), "--process", "app", "--inlines", "--symbols", scratchPath("")];

test("go tool pprof reads files, lines and inlined functions", () => {
  etlcmp("export", ...withLines, "--format", "pprof", "-o", scratchPath("lines.pb.gz"));
  const top = run("go", "tool", "pprof", "-top", "-lines", "-sample_index=samples", scratchPath("lines.pb.gz"));
  const [hottest] = JSON.parse(etlcmp(...withLines, "--by", "line", "--format", "json")).processes[0].lines;
  const row = top.split("\n").find((line) => line.includes(`${hottest.function} ${hottest.file}:${hottest.line} (inline)`));
  assert.equal(parseInt(row), hottest.samples, top);
});

test("JSON follows the schema", () => {
  const ajv = new Ajv({ allowUnionTypes: true }).addSchema(JSON.parse(readFileSync("docs/schema.json", "utf8")), "etlcmp");
  const check = (kind, text) => assert.ok(ajv.validate(`etlcmp#/definitions/${kind}`, JSON.parse(text)), `${kind}: ${ajv.errorsText()}`);
  const captures = existsSync("../shared/traces") ? readdirSync("../shared/traces").filter((name) => !name.includes("no-cpu")) : [];
  for (const trace of [demo, simulated("samples.etl", "file switches=none"), ...captures.map((name) => `../shared/traces/${name}`)]) {
    check("report", etlcmp(trace, "--by", "function", "--format", "json"));
    check("report", etlcmp(trace, "--by", "cpu", "--format", "json"));
    check("report", etlcmp(trace, "--by", "program", "--format", "json"));
    check("diff", etlcmp("diff", demo, trace, "--format", "json"));
    for (const command of ["info", "stacks", "timeline", "batch", "tree", "events"]) check(command, etlcmp(command, trace, "--format", "json"));
  }
  check("events", etlcmp("events", demo, "--event", "LevelLoaded", "--format", "json"));
  check("events", etlcmp("events", simulated("open.etl", "event provider=Example-Game name=Frame opcode=start"), "--phase", "Frame", "--format", "json"));
  check("report", etlcmp(demo, "--during", "Frame", "--format", "json"));
  check("report", etlcmp(...withLines, "--source", "tests", "--format", "json"));
  check("stacks", etlcmp("stacks", ...withLines, "--source", "tests", "--format", "json"));
  check("trend", etlcmp("trend", history(), demo, "--process", "app", "--group-by", "test", "--fail-over", "50%", "--format", "json"));
  check("trend", etlcmp("trend", history(), "--format", "json"));
  check("latency", etlcmp("latency", demo, "--format", "json"));
  check("critical_path", etlcmp("critical-path", demo, "--process", "game", "--format", "json"));
  check("critical_path", etlcmp("critical-path", demo, "--thread", "Main", "--during", "Frame", "--format", "json"));
  check("report", readFileSync("tests/fixtures/summary-v1.json", "utf8"));
  assert.throws(() => check("report", etlcmp(demo, "--format", "json").replace('"weight_ms"', '"weight"')));
});
