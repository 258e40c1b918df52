// Checks the Perfetto export with Perfetto's trace processor. scripts/check-perfetto runs this.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { demo, etlcmp, run, scratchPath, simulated } from "./tools.js";
import { loadTrace } from "./trace_processor.js";

const MISSING_THREAD = 999999999;
const nanoseconds = (milliseconds) => Math.round(1e6 * milliseconds);
const json = (...words) => JSON.parse(etlcmp(...words, "--format", "json"));
const lines = (rows) => rows.filter((row) => row.at(-1) > 0).map((row) => row.join(" ")).sort();

function load(...words) {
  etlcmp("export", ...words, "--format", "perfetto", "-o", scratchPath("export.json"));
  return loadTrace(process.env.TRACE_PROCESSOR_FOLDER, scratchPath("export.json"));
}

/** Each thread's total in a table. Its real IDs are read from the names, which a reused ID keeps. */
function totalsByThread(query, rows) {
  const totals = query(`SELECT process.name AS process, thread.name AS thread, sum(dur) AS time
    FROM (${rows}) JOIN thread USING (utid) LEFT JOIN process USING (upid) WHERE tid != 0 AND dur > 0 GROUP BY utid`);
  const idIn = (name) => name?.match(/(-?\d+)\)?(_\[.*\])?$/)[1];
  return lines(totals.map(({ process, thread, time }) => [idIn(process), idIn(thread), time]));
}

const errors = (query) => query("SELECT name, value FROM stats WHERE severity != 'info' AND value > 0");

/** Every thread's time in `sched` must be its CPU Usage to the nanosecond. */
async function checkRuns(...words) {
  const query = await load(...words);
  const report = json(...words);
  const busy = report.processes.filter(({ pid }) => pid !== 0);
  const expected = lines(busy.flatMap(({ pid, threads }) => threads.map(({ tid, cpu_usage_ms }) => [pid, tid, nanoseconds(cpu_usage_ms)])));
  assert.ok(expected.length > 0);
  assert.deepEqual(totalsByThread(query, "SELECT * FROM sched"), expected);
  const idle = report.processes.find(({ pid }) => pid === 0);
  if (idle && !words.includes("--during")) assert.deepEqual(query("SELECT sum(dur) AS time FROM sched JOIN thread USING (utid) WHERE tid = 0 AND dur > 0"), [{ time: nanoseconds(idle.cpu_usage_ms) }]);
  assert.deepEqual(errors(query).filter(({ name }) => name !== "mismatched_sched_switch_tids" || !report.trace.switch_breaks), []);
  return query;
}

/** So must its time as Running. With ReadyThread records, its time as Runnable must be latency's. */
async function checkStates(...words) {
  const query = await checkRuns(...words);
  assert.deepEqual(totalsByThread(query, "SELECT * FROM thread_state WHERE state = 'Running'"), totalsByThread(query, "SELECT * FROM sched"));
  const { threads, warnings } = json("latency", ...words);
  if (warnings.some(({ code }) => code === "no_ready_thread")) return query;
  assert.deepEqual(totalsByThread(query, "SELECT * FROM thread_state WHERE state = 'R'"), lines(threads.map(({ pid, tid, ready_ms }) => [pid, tid, nanoseconds(ready_ms)])));
  return query;
}

const crowd = (seed) => [`machine duration=700ms seed=${seed}`, "process name=crowd.exe", "thread copies=9 run=900 wait=2ms spread=90", "thread copies=2 priority=9 run=300 wait=1ms spread=90"];
const scopes = [[], ["--process", "game"], ["--thread", "Main"], ["--from", "123.4567ms", "--to", "555.5553ms"], ["--during", "Frame"], ["--during", "Frame", "--process", "crowd"]];

for (const [seed, file] of ["ready=yes", "ready=no", "format=dump", "clock=cycles frequency=2893412345", "switches=compact ready=no"].entries()) {
  test(`runs and ready delays equal the report's, with ${file}`, async () => {
    const trace = simulated("crowd", ...crowd(seed), `file ${file}`);
    for (const scope of scopes) if (file !== "format=dump" || scope[0] !== "--during") await checkStates(trace, ...scope);
  });
}

test("breaks and edges are nobody's time", async () => {
  const trace = simulated("breaks.etl", ...crowd(1), "file switches_from=20ms", "loss cpu=1 at=110ms length=30ms", "loss cpu=2 at=300ms period=37ms length=9ms");
  for (const scope of scopes) await checkRuns(trace, ...scope);
  const query = await load(trace);
  const breaks = json(trace).trace.switch_breaks;
  assert.ok(breaks > 5);
  const acrossBreaks = (states) => query(`SELECT count(*) AS count FROM thread_state AS state JOIN thread USING (utid), slice
    WHERE category = 'break' AND tid != 0 AND state IN (${states}) AND state.ts < slice.ts + slice.dur AND slice.ts < state.ts + state.dur`)[0].count;
  assert.equal(acrossBreaks("'R', 'S'"), 0);
  assert.ok(acrossBreaks("'P'") > breaks);
  assert.deepEqual(errors(query), [{ name: "mismatched_sched_switch_tids", value: breaks }]);
  assert.deepEqual(query("SELECT count(*) AS count FROM slice WHERE category = 'break'"), [{ count: breaks }]);
  assert.deepEqual(query(`SELECT count(*) AS count FROM sched JOIN thread USING (utid) WHERE tid = ${MISSING_THREAD}`), [{ count: 0 }]);
});

test("events past the stated duration count, as in the report", async () => {
  await checkStates(simulated("late.csv", ...crowd(1), "file format=dump"), "--duration", "300ms");
});

test("each lifetime of an ID is a thread of its own", async () => {
  const reuse = ["process name=cc.exe from=1ms to=40ms copies=12 every=50ms ids=2", "thread run=3ms wait=2ms to=30ms"];
  const clash = ["process name=early.exe pid=7000 to=100ms", "thread tid=7004 run=1ms wait=3ms to=90ms", "process name=late.exe pid=7004 from=200ms", "thread tid=7000 run=1ms wait=3ms"];
  const query = await checkStates(simulated("reused.etl", "machine duration=700ms cpus=64", ...reuse, ...clash));
  const threads = query("SELECT DISTINCT utid, tid FROM sched JOIN thread USING (utid) JOIN process USING (upid) WHERE process.name GLOB 'cc.exe*'");
  assert.equal(threads.length, 12);
  assert.equal(threads.filter(({ tid }) => tid < MISSING_THREAD).length, 2);
});

test("a wake-up names its waker, selected or not, unless that is a DPC", async () => {
  const trace = simulated("relay.etl", "machine duration=300ms", "process name=a.exe", "thread name=Giver tid=9004 period=10ms steps=500,put:jobs", "process name=b.exe", "thread name=Taker tid=9008 steps=get:jobs,200,io:disk.sys:1ms,100");
  for (const scope of [[], ["--process", "b.exe"]]) {
    const query = await checkStates(trace, ...scope);
    const wakers = query(`SELECT process.name AS process, waker.name AS thread, count(*) AS count FROM thread_state JOIN thread USING (utid)
      JOIN thread AS waker ON waker.utid = waker_utid LEFT JOIN process ON process.upid = waker.upid WHERE thread.tid = 9008 GROUP BY waker.tid`);
    assert.deepEqual(wakers.map(({ thread }) => thread), [scope.length ? "Idle_or_not_shown" : "Idle", "Giver_(9004)"]);
    assert.match(wakers[1].process, /^a\.exe/);
    assert.ok(wakers.every(({ count }) => count >= 29), JSON.stringify(wakers));
  }
});

test("a priority is 115 minus Windows' own", async () => {
  const query = await load(demo, "--to", "100ms");
  assert.deepEqual(query("SELECT DISTINCT priority FROM sched JOIN thread USING (utid) WHERE tid = 2844"), [{ priority: 100 }]);
});

test("names cannot forge a line or a field", async () => {
  const names = ["#first", "a next_pid=4 b=c", "x-8 [001] 0.1: sched_switch:", 'q"\\n\\', "\x1B[1m\t\u2028é演😀", "long".repeat(100)];
  const threads = names.map((name, at) => `thread tid=${9000 + 4 * at} run=1ms wait=5ms name='${name}'`);
  const query = await checkStates(simulated("names.etl", "machine duration=300ms", `process name='p" =\\.exe'`, ...threads));
  const shown = query("SELECT name FROM thread WHERE tid BETWEEN 9000 AND 9016 ORDER BY tid").map(({ name }) => name);
  assert.deepEqual(shown, ["_first_(9000)", "a_next_pid_4_b_c_(9004)", "x-8_[001]_0.1:_sched_switch:_(9008)", 'q"\\n\\_(9012)', "\\x1B[1m\\x09\\u2028é演😀_(9016)"]);
});

test("the sampler's interrupt is there only if it is asked for", async () => {
  const isrs = async (...words) => (await load(demo, ...words))("SELECT count(*) AS count FROM slice WHERE category = 'isr'")[0].count;
  assert.equal((await isrs("--sampling-interrupt")) - (await isrs()), json(demo).trace.samples);
});

test("a trace without switches has samples, and no schedule", async () => {
  const trace = simulated("samples.etl", "machine duration=300ms", "file switches=none");
  const query = await load(trace, "--process", "game");
  assert.deepEqual(query("SELECT (SELECT count(*) FROM sched) AS runs, count(*) AS samples FROM slice WHERE category = 'sample'"), [{ runs: 0, samples: json(trace, "--process", "game").processes[0].samples }]);
  assert.deepEqual(errors(query), []);
});

test("an export that is too large for a browser says so", () => {
  const trace = simulated("long.etl", "machine duration=700s");
  const notes = (...words) => run("sh", "-c", 'build-test/etlcmp export "$@" --format perfetto 2>&1 >/dev/null', "sh", trace, ...words);
  assert.match(notes(), /the export has 3\d\d MB, and a browser/);
  assert.doesNotMatch(notes("--to", "10s"), /browser/);
});

// The filtered capture has threads on two CPUs at once, which `thread_state` cannot hold.
const captures = { "win7-powerpoint.zip": [checkStates, [], ["--process", "POWERPNT", "--from", "3s", "--to", "9s"]], "win11-filtered.etl": [checkRuns, [], ["--during", "WorkloadActual"]] };
for (const [name, [check, ...scopes]] of Object.entries(captures)) {
  test(`the real capture ${name}`, { skip: !existsSync(`../shared/traces/${name}`) }, async () => {
    for (const scope of scopes) await check(`../shared/traces/${name}`, ...scope);
  });
}
