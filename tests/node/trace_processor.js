// Perfetto's trace processor, from the WebAssembly build that its web UI runs in a worker.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";

// Numbers from Perfetto's trace_processor.proto.
const RPC = { method: 2, fatalError: 5, traceData: 101, queryArguments: 103, appendResult: 201, queryResult: 203 };
const METHOD = { append: 1, finalize: 2, query: 3 };
const RESULT = { columns: 1, error: 2, batch: 3 };
const BATCH = { types: 1, integers: 2, texts: 5 };
const CELL = { null: 1, integer: 2, text: 4 };
const CHUNK_SIZE = 32 << 20; // as the UI sends a file

const varint = (value) => (value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))]);
const numberField = (number, value) => Buffer.from([...varint(8 * number), ...varint(value)]);
const bytesField = (number, bytes) => Buffer.concat([Buffer.from([...varint(8 * number + 2), ...varint(bytes.length)]), bytes]);

function takeVarint(cursor) {
  let value = 0n;
  for (let shift = 0n, byte = 128; byte >= 128; shift += 7n) {
    byte = cursor.bytes[cursor.at++];
    value |= BigInt(byte & 127) << shift;
  }
  return Number(BigInt.asIntN(64, value));
}

function* varints(bytes = []) {
  for (const cursor = { bytes, at: 0 }; cursor.at < bytes.length; ) yield takeVarint(cursor);
}

/** The values of one field of a message that has only varints and byte strings. */
function field(bytes, number) {
  const values = [];
  for (const cursor = { bytes, at: 0 }; cursor.at < bytes.length; ) {
    const tag = takeVarint(cursor);
    const size = takeVarint(cursor);
    const value = tag % 8 === 2 ? bytes.subarray(cursor.at, (cursor.at += size)) : size;
    if (tag >> 3 === number) values.push(value);
  }
  return values;
}

function cellsOf(batch) {
  const integers = varints(field(batch, BATCH.integers)[0]);
  const texts = String(field(batch, BATCH.texts)).split("\0").values();
  return [...varints(field(batch, BATCH.types)[0])].map((type) => {
    if (type === CELL.null) return null;
    if (type !== CELL.integer && type !== CELL.text) throw new Error("only integers and texts are decoded");
    return (type === CELL.integer ? integers : texts).next().value;
  });
}

/** Runs the worker's script with the few parts of a browser that it uses, and returns its port. */
async function startWorker(folder) {
  const self = { location: { href: "" } };
  class XMLHttpRequest {
    open(_, name) {
      this.response = readFileSync(join(folder, name));
    }
    send() {}
  }
  const browser = { self, XMLHttpRequest, importScripts() {}, console, performance, crypto, TextDecoder, Uint8Array, setTimeout };
  runInNewContext(readFileSync(join(folder, "engine_bundle.js"), "utf8"), browser);
  await new Promise(setImmediate);
  const port = {};
  self.onmessage({ data: port });
  return port;
}

/** Loads a trace, and returns a function from SQL to its rows. `folder` has trace_processor.wasm. */
export async function loadTrace(folder, path) {
  const port = await startWorker(folder);
  const call = (method, resultField, ...fields) => {
    const parts = [];
    port.postMessage = (part) => parts.push(part);
    port.onmessage({ data: bytesField(1, Buffer.concat([numberField(RPC.method, method), ...fields])) });
    const replies = field(Buffer.concat(parts), 1);
    const results = replies.flatMap((reply) => field(reply, resultField));
    const errors = [...replies.flatMap((reply) => field(reply, RPC.fatalError)), ...results.flatMap((result) => field(result, RESULT.error))].join("");
    if (errors) throw new Error(errors);
    return results;
  };
  const trace = readFileSync(path);
  for (let at = 0; at < trace.length; at += CHUNK_SIZE) call(METHOD.append, RPC.appendResult, bytesField(RPC.traceData, trace.subarray(at, at + CHUNK_SIZE)));
  call(METHOD.finalize);
  return (sql) => {
    const results = call(METHOD.query, RPC.queryResult, bytesField(RPC.queryArguments, bytesField(1, Buffer.from(sql))));
    const columns = field(results[0], RESULT.columns).map(String);
    const cells = results.flatMap((result) => field(result, RESULT.batch)).flatMap(cellsOf);
    return Array.from({ length: cells.length / columns.length }, (_, row) => Object.fromEntries(columns.map((name, at) => [name, cells[row * columns.length + at]])));
  };
}
