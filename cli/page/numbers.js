// Numbers as the program's own tables show them.

export const MILLISECOND = 1e6;
export const SECOND = 1e9;

export const sum = (/** @type {number[]} */ values) => values.reduce((a, b) => a + b, 0);
export const clamp = (/** @type {number} */ value, /** @type {number} */ low, /** @type {number} */ high) =>
  Math.min(Math.max(value, low), high);

/** Rounds as C's printf does: by the exact binary value, and a tie to the even digit. @param {number} value */
export function number(value, digits = 2) {
  const size = Math.abs(value);
  const isTie = (size * 2 ** (digits + 1)) % 2 === 1;
  const text = (isTie && Math.floor(size * 10 ** digits) % 2 === 0 ? size - 0.25 / 10 ** digits : size).toFixed(digits);
  const [whole, ...fraction] = text.split(".");
  return (value < 0 && Number(text) ? "-" : "") + [whole.replace(/\B(?=(\d{3})+$)/g, ","), ...fraction].join(".");
}

/** @param {number} value */
export function signed(value, digits = 2) {
  const text = number(value, digits);
  return value > 0 && /[1-9]/.test(text) ? `+${text}` : text;
}

export const percentChange = (/** @type {number} */ percent) => `${signed(percent, Math.abs(percent) < 9.95 ? 1 : 0)}%`;
export const many = (/** @type {number} */ count, /** @type {string} */ noun) => `${number(count, 0)} ${noun}${count === 1 ? "" : "s"}`;

// These three take nanoseconds. The last two lose nothing, and have no needless zeros.
export const milliseconds = (/** @type {number} */ time) => `${number(time / MILLISECOND)} ms`;
export const seconds = (/** @type {number} */ time) => (time / SECOND).toFixed(9).replace(/\.?0+$/, "");
export const duration = (/** @type {number} */ time) => (time < SECOND ? `${seconds(time * 1000)} ms` : `${seconds(time)} s`);
