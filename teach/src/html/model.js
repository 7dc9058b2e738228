// The recorded run: the stream that steps.rs describes, and numbers as text.

const STEP_WORDS = 5, CHANGE_WORDS = 3, STORE_WORDS = 6;
const SPACES = ["memory", "lds", "scratch", "attributes"];

async function inflate(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  return new Uint32Array(await new Response(stream).arrayBuffer());
}

const hasLane = (low, high, lane) => ((lane < 32 ? low : high) >>> (lane & 31) & 1) === 1;

/** The index of the last item of a sorted list that is at most `value`, or -1. */
function floorIndex(sorted, value) {
  let low = 0, high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= value) low = middle + 1; else high = middle;
  }
  return low - 1;
}

/** Position n is the state after n steps. Any position is at most one interval's steps from a snapshot. */
class Trace {
  constructor(data, words) {
    Object.assign(this, data, { words });
    this.interval = Math.max(64, Math.ceil(this.count / 512));
    this.starts = new Uint32Array(this.count + 1);
    this.execs = new Uint32Array(2 * (this.count + 1));
    this.snapshots = [];
    this.changedAt = new Map();
    this.visits = new Map();
    const state = words.slice(0, this.size), note = (map, key, position) => {
      if (!map.has(key)) map.set(key, []);
      map.get(key).push(position);
    };
    this.starts[0] = this.size;
    for (let position = 0; ; position++) {
      // The first register is exec.
      this.execs[2 * position] = state[0];
      this.execs[2 * position + 1] = this.lanes > 32 ? state[1] : 0;
      if (position % this.interval === 0) this.snapshots.push(state.slice());
      if (position === this.count) break;
      note(this.visits, this.site(position + 1).line, position + 1);
      const end = this.toggle(state, position + 1, offset => note(this.changedAt, offset, position + 1));
      this.starts[position + 1] = end + STORE_WORDS * words[this.starts[position] + 4];
    }
  }

  /** Does or undoes the step that leads to a position, and returns where its stores start. */
  toggle(state, position, onChange) {
    const words = this.words;
    let at = this.starts[position - 1] + STEP_WORDS;
    for (let left = words[at - 2]; left > 0; left--) {
      const offset = words[at], masks = at + 1;
      onChange?.(offset);
      at += CHANGE_WORDS;
      for (let half = 0; half < 2; half++) {
        for (let mask = words[masks + half]; mask !== 0; mask &= mask - 1) {
          state[offset + 32 * half + 31 - Math.clz32(mask & -mask)] ^= words[at++];
        }
      }
    }
    return at;
  }

  site(position) {
    return position >= 1 && position <= this.count ? this.sites[this.words[this.starts[position - 1]]] : undefined;
  }

  isActive(position, lane) {
    return hasLane(this.execs[2 * position], this.execs[2 * position + 1], lane);
  }

  /** The position of the last change to a register, up to this one, or 0. */
  lastChange(register, position) {
    const lists = register.words.map(offset => this.changedAt.get(offset) ?? []);
    return Math.max(...lists.map(list => list[floorIndex(list, position)] ?? 0));
  }

  /** All that the views show of one position. */
  moment(position) {
    const nearest = Math.floor(position / this.interval), after = this.snapshots[nearest].slice();
    for (let step = nearest * this.interval + 1; step <= position; step++) this.toggle(after, step);
    const moment = { position, before: after.slice(), after, site: this.site(position), stores: [], events: [] };
    moment.isActive = lane => this.isActive(Math.max(position - 1, 0), lane);
    if (position === 0) return moment;
    const words = this.words, start = this.starts[position - 1];
    for (let at = this.toggle(moment.before, position); at < this.starts[position]; at += STORE_WORDS) {
      const [space, lane, low, high, value, mask] = words.subarray(at, at + STORE_WORDS);
      const skipped = 31 - Math.clz32(mask & -mask), bits = 32 - Math.clz32(mask) - skipped;
      const address = (BigInt(high) << 32n | BigInt(low)) + BigInt(skipped / 8);
      const place = `${SPACES[space]}[0x${address.toString(16)}]`;
      moment.stores.push({ place, lane, value: `0x${hex(value >>> skipped, bits / 4)}` });
    }
    const branch = [null, "not taken", "taken"][words[start + 1]];
    return { ...moment, branch, route: this.routes[words[start + 2] - 1], events: this.events[position - 1] ?? [] };
  }
}

const hex = (word, digits = 8) => word.toString(16).padStart(digits, "0");

/** An operand's words in one lane, lowest first. */
const wordsOf = (operand, state, lane) => operand.words.map(offset => state[offset + (operand.kind === "vector" ? lane : 0)] ?? 0);

const scratch = new DataView(new ArrayBuffer(8));

function floatOf([low, high = 0], bits) {
  scratch.setUint32(0, low, true);
  scratch.setUint32(4, high, true);
  if (bits !== 16) return bits === 64 ? scratch.getFloat64(0, true) : scratch.getFloat32(0, true);
  const exponent = low >> 10 & 31, fraction = low & 1023, sign = low & 0x8000 ? -1 : 1;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? fraction + 1024 : fraction) * 2 ** (Math.max(exponent, 1) - 25);
}

/** The fewest digits that give the same float back. */
function floatText(words, bits) {
  const value = floatOf(words, bits);
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "inf");
  let shortest = value;
  for (let digits = 9; bits !== 64 && digits > 0; digits--) {
    if (Math.fround(value.toPrecision(digits)) === value) shortest = Number(value.toPrecision(digits));
  }
  const text = Object.is(value, -0) ? "-0" : Math.abs(shortest) >= 1e9 ? shortest.toExponential() : String(shortest);
  return /[.e]/.test(text) ? text : `${text}.0`;
}

const integerOf = ([low, high]) => high === undefined ? low | 0 : BigInt.asIntN(64, BigInt(high) << 32n | BigInt(low));

/** Chooses one way to write all these values, as `Radix::notation` does. */
function notation(operand, values, { radix, largestDecimal }) {
  const bits = operand.float ?? 32 * operand.words.length;
  const isPlain = words => {
    const top = words.at(-1);
    return words.every(word => word === 0) || top >= { 16: 1 << 10, 32: 1 << 23, 64: 1 << 20 }[bits] && (bits > 16 || top < 1 << 16);
  };
  const isSmall = words => Math.abs(Number(integerOf(words))) <= largestDecimal;
  if (operand.kind === "bit") return words => String(words[0]);
  if (operand.kind !== "mask") {
    if (radix === "float" || radix === "auto" && operand.float && values.every(isPlain)) return words => floatText(words, bits);
    if (radix === "int" || radix === "auto" && values.every(isSmall)) return words => String(integerOf(words));
  }
  return words => `0x${words.map(word => hex(word)).reverse().join("")}`;
}

function valueText(operand, state, lane, view) {
  const words = wordsOf(operand, state, lane);
  return notation(operand, [words], view)(words);
}

/** Of a mask, the lane's bit. */
function laneValue(operand, state, lane) {
  const words = wordsOf(operand, state, lane);
  return operand.kind === "mask" ? [Number(hasLane(words[0], words[1], lane))] : words;
}

/** Hex goes without its prefix, since it has all its digits. */
function laneTexts(operand, state, lanes, view) {
  const values = lanes.map(lane => laneValue(operand, state, lane));
  const write = operand.kind === "mask" ? String : notation(operand, values, view);
  return values.map(words => write(words).replace("0x", ""));
}
