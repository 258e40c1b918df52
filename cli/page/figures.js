// The report's figures for any run of buckets, and any program, process or thread. They are sums
// of what cli/report/split_data.c wrote. Times are whole nanoseconds.
import { colourOf, newColour } from "./colours.js";
import { clamp } from "./numbers.js";

/**
 * @typedef {"usage" | "weight"} Measure
 * @typedef {{samples: number, weight: number, usage: number}} Sums
 * @typedef {{from: number, to: number}} Span
 * @typedef {{first: number, end: number}} Buckets
 * @typedef {Buckets & {owner: Owner}} Selection
 *
 * @typedef {object} Owner Everything, a program, a process or a thread. It has sums of its own only
 *   if it is a thread, or if some of its descendants are too small for the page.
 * @property {number} level An index in LEVELS.
 * @property {Owner[]} path From everything down to itself.
 * @property {string} name
 * @property {string} id
 * @property {boolean} isIdle
 * @property {boolean} isMerged A program that is charted as one.
 * @property {boolean} [lacksCode] It is so small that its stacks and functions count only for its ancestors.
 * @property {string} colour
 * @property {string} [option] What selects a program or a process on the command line.
 * @property {number} [from] With `to`, when a reused ID means this one.
 * @property {number} [to]
 *
 * @typedef {object} ReportData
 * @property {number} from
 * @property {number} to
 * @property {number} width Of a bucket.
 * @property {number[]} lengths How much of each bucket is in the report's range.
 * @property {Record<Measure, number[] | null>} isRecorded By bucket; null if the trace lacks the measure.
 * @property {{parent: number, name: string, id: string, isIdle?: boolean, isMerged?: boolean, lacksCode?: boolean}[]} owners
 * @property {{parent: number, name: string}[]} functions Modules have the parent 0. Both lists count from 1.
 * @property {number[][]} byThread For each bucket: owner, samples, Weight, CPU Usage, and so on.
 * @property {number[][]} byFunction Likewise: owner, function, samples, Weight.
 * @property {number[][]} byStack Likewise: owner, frame, Weight.
 * @property {number[]} frames
 * @property {string[][]} names
 * @property {Span[]} divergences
 * @property {{time: number, text: string}[]} marks
 * @property {{name: string, count: number, spans: Span[]}[]} phases
 * @property {(Span & {late: number, threadId: string, processId: string, thread: string, cause: string})[]} glitches
 * @property {boolean} hasMoreGlitches
 * @property {string} [during] The phase that is the report's range.
 * @property {boolean} hasRange
 * @property {{start: string, processes: string, threads: string}} command The report's own, without its range, and with its options for processes and for threads apart.
 * @property {string} by
 * @property {string} percentOf
 * @property {number} cpus
 * @property {boolean} excludesDpcIsr
 * @property {boolean} narrows
 * @property {string} selector
 */

export const LEVELS = ["all", "program", "process", "thread"];
export const [PROGRAM, PROCESS, THREAD] = [1, 2, 3];
export const MEASURE_NAMES = { usage: "CPU Usage", weight: "Weight" };

const noSums = () => ({ samples: 0, weight: 0, usage: 0 });

/** @param {Sums} total @param {Sums} more */
export function addSums(total, more) {
  total.samples += more.samples;
  total.weight += more.weight;
  total.usage += more.usage;
  return total;
}

export const totalOf = (/** @type {Sums[]} */ list) => list.reduce(addSums, noSums());

/** The sums of each key, made when they are first asked for. @template K @param {Map<K, Sums>} map @param {K} key */
export function sumsOf(map, key) {
  const sums = map.get(key) ?? noSums();
  map.set(key, sums);
  return sums;
}

/** The process, or the merged program, under which the chart stacks an owner. @param {Owner} owner */
export const layerOf = (owner) => (owner.path[PROGRAM]?.isMerged ? owner.path[PROGRAM] : (owner.path[PROCESS] ?? owner));

export class Figures {
  /** @param {ReportData} data */
  constructor(data) {
    this.data = data;
    this.count = data.lengths.length;
    /** @type {Measure[]} The best comes first. */
    this.measures = /** @type {Measure[]} */ (["usage", "weight"]).filter((measure) => data.isRecorded[measure]);
    /** @type {Owner[]} */
    this.owners = [];
    for (const entry of [{ parent: -1, name: "", id: "" }, ...data.owners]) {
      const above = this.owners[entry.parent]?.path ?? [];
      /** @type {Owner} */
      const owner = { isIdle: above.some(({ isIdle }) => isIdle), isMerged: false, ...entry, level: above.length, path: [], colour: "" };
      owner.path = [...above, owner];
      this.owners.push(owner);
    }
    /** Those that can be selected, by "level=id". Of two that share one, the first counts. */
    this.selectable = new Map(this.owners.filter((owner) => this.isWork(owner)).reverse().map((owner) => [`${LEVELS[owner.level]}=${owner.id}`, owner]));
    /** @type {Selection} */
    this.whole = { first: 0, end: this.count, owner: this.owners[0] };
    this.giveColours();
  }

  /**
   * Each layer's time in columns of `stride` buckets. The busiest and the one with the highest peak
   * take turns, so that a short burst comes early.
   * @param {Buckets} buckets @param {number} stride @param {Measure} measure
   */
  layers(buckets, stride, measure) {
    const series = this.series({ ...buckets, owner: this.whole.owner }, stride, measure, (owner) => (owner.level && this.isWork(owner) ? layerOf(owner) : null));
    const all = [...series].map(([owner, times]) => ({ owner, times, total: times.reduce((a, b) => a + b), peak: Math.max(...times) }));
    const [byTotal, byPeak] = [all.toSorted((a, b) => b.total - a.total), all.toSorted((a, b) => b.peak - a.peak)];
    return [...new Set(byTotal.flatMap((layer, index) => [layer, byPeak[index]]))];
  }

  /** The first layers get the most distinct colours. In the flame graph, a program's file has that of its first process. */
  giveColours() {
    for (const { owner } of this.layers(this.whole, Math.ceil(this.count / 200), this.measures[0])) {
      owner.colour = newColour();
      colourOf(owner.path[PROGRAM].id, owner.colour);
    }
    for (const owner of this.owners.slice(1)) owner.colour ||= layerOf(owner).colour || colourOf(owner.path[PROGRAM].id);
  }

  /** Idle counts as work only if the command line selected it. @param {Owner} owner */
  isWork(owner) {
    return !owner.isIdle || this.data.narrows;
  }

  /** When a bucket begins. @param {number} bucket */
  edge(bucket) {
    return Math.min(this.data.from + bucket * this.data.width, this.data.to);
  }

  /** The fewest buckets that hold the span, and at least one. @param {Span} span */
  around({ from, to }) {
    const first = clamp(Math.floor((from - this.data.from) / this.data.width), 0, this.count - 1);
    return { first, end: clamp(Math.ceil((to - this.data.from) / this.data.width), first + 1, this.count) };
  }

  /** The time in the buckets, or in those in which a measure was not recorded. @param {Buckets} buckets @param {Measure} [lacking] */
  length({ first, end }, lacking) {
    let length = 0;
    for (let bucket = first; bucket < end; bucket++) {
      if (!lacking || !this.data.isRecorded[lacking]?.[bucket]) length += this.data.lengths[bucket];
    }
    return length;
  }

  /** As in the program: a measure is unknown where it found nothing and was not recorded. @param {Buckets} buckets @param {Measure} measure @param {number} found */
  knows(buckets, measure, found) {
    return found > 0 || this.length(buckets, measure) < this.length(buckets);
  }

  /**
   * Visits the selection's entries in one of the lists by bucket, whose entries begin with their owner.
   * @param {number[][]} lists @param {number} entrySize @param {Selection} selection
   * @param {(list: number[], at: number, bucket: number) => void} visit
   */
  each(lists, entrySize, { first, end, owner }, visit) {
    const isSelected = this.owners.map(({ path }) => path[owner.level] === owner);
    for (let bucket = first; bucket < end; bucket++) {
      const list = lists[bucket];
      for (let at = 0; at < list.length; at += entrySize) if (isSelected[list[at]]) visit(list, at, bucket);
    }
  }

  /** Adds up the selection by some key of its owners; null leaves one out. @param {Selection} selection @param {(owner: Owner) => Owner | null} keyOf */
  group(selection, keyOf) {
    /** @type {Sums[]} */
    const own = [];
    this.each(this.data.byThread, 4, selection, (list, at) => {
      const sums = (own[list[at]] ??= noSums());
      sums.samples += list[at + 1];
      sums.weight += list[at + 2];
      sums.usage += list[at + 3];
    });
    /** @type {Map<Owner, Sums>} */
    const groups = new Map();
    own.forEach((sums, index) => {
      const key = keyOf(this.owners[index]);
      if (key) addSums(sumsOf(groups, key), sums);
    });
    return groups;
  }

  /** @param {Selection} selection @param {(owner: Owner) => boolean} counts */
  total(selection, counts) {
    return totalOf([...this.group(selection, (owner) => (counts(owner) ? owner : null)).values()]);
  }

  /** The largest first. @template K @param {Map<K, Sums>} groups */
  ranked(groups, measure = this.measures[0]) {
    return [...groups].sort((a, b) => b[1][measure] - a[1][measure] || b[1].weight - a[1].weight);
  }

  /** One measure of each key over time, in columns of `stride` buckets. @template K @param {Selection} selection @param {number} stride @param {Measure} measure @param {(owner: Owner) => K | null} keyOf */
  series(selection, stride, measure, keyOf) {
    /** @type {Map<K, Float64Array>} */
    const all = new Map();
    const keys = this.owners.map(keyOf);
    const [count, offset] = [Math.ceil((selection.end - selection.first) / stride), measure === "weight" ? 2 : 3];
    this.each(this.data.byThread, 4, selection, (list, at, bucket) => {
      const key = keys[list[at]];
      if (key === null) return;
      let values = all.get(key);
      if (!values) all.set(key, (values = new Float64Array(count)));
      values[Math.floor((bucket - selection.first) / stride)] += list[at + offset];
    });
    return all;
  }

  /** By the index of a function, or of a module for its small functions, or 0 for the small modules. @param {Selection} selection */
  byFunction(selection) {
    /** @type {Map<number, Sums>} */
    const groups = new Map();
    this.each(this.data.byFunction, 4, selection, (list, at) => {
      const sums = sumsOf(groups, list[at + 1]);
      sums.samples += list[at + 2];
      sums.weight += list[at + 3];
    });
    return groups;
  }

  /** The Weight of the stacks that end in each frame. @param {Selection} selection */
  byFrame(selection) {
    const weights = new Float64Array(this.data.frames.length / 2 + 1);
    this.each(this.data.byStack, 3, selection, (list, at) => (weights[list[at + 1]] += list[at + 2]));
    return weights;
  }
}
