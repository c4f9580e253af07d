// Input waits here for the next frame, which spares a call into Go for each field.

import { arrays } from "./frame.js";

/**
 * Checks fields, and puts them where Go will take them.
 * @param {Float64Array} staged by index in `known`
 * @param {import("../tickwire.js").InputField[]} known
 * @param {Record<string, number | boolean>} fields
 */
export function stage(staged, known, fields) {
  for (const name in fields) {
    const index = known.findIndex((field) => field.name === name);
    if (index < 0) throw new Error(`the game's input has no field "${name}"`);
    const { kind, pulse } = known[index];
    const value = Number(fields[name]);
    if (!holds(kind, value)) {
      throw new RangeError(`input field ${name} is of type ${kind}, which cannot hold ${fields[name]}`);
    }
    if (value !== 0 || !pulse) staged[index] = value;
  }
}

/**
 * @param {string} kind
 * @param {number} value
 */
function holds(kind, value) {
  if (kind === "bool" || kind === "float64") return Number.isFinite(value);
  if (kind === "float32") return Number.isFinite(Math.fround(value));
  if (kind.endsWith("64")) return Number.isSafeInteger(value) && (value >= 0 || kind === "int64");
  return new arrays[kind](new ArrayBuffer(4), 0, 1).fill(value)[0] === value;
}
