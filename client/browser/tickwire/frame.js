// Typed arrays over the block of bytes that sheet.go lays out.

/** @typedef {Int8Array | Uint8Array | Int16Array | Uint16Array | Int32Array | Uint32Array | Float32Array | Float64Array} Numbers */
/** @typedef {{ component: string, name: string, kind: string, start: number }} Column */

/** @type {Record<string, new (buffer: ArrayBuffer, offset: number, length: number) => Numbers>} */
export const arrays = {
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};
const headerSize = 48;

/** Entities by row. Ids are plain numbers, and 0 is none. The next frame overwrites it. */
export class Frame {
  /** The number of rows, which is the length of every array. */
  count = -1;
  /** The entity that the player controls. */
  me = 0;
  /** The entity from which the player sees. */
  viewpoint = 0;
  seat = 0;
  /** The tick of the player's newest input. */
  tick = 0;
  /** @type {Float64Array} */
  ids = new Float64Array();
  /**
   * The predicted spawn that each entity took over from.
   * @type {Float64Array}
   */
  origins = new Float64Array();
  /**
   * For each component, `has` and an array for each field. A row without the component holds zeros.
   * @type {Record<string, Record<string, Numbers>>}
   */
  components = {};

  /** @type {Map<number, number>} */
  #rows = new Map();
  #bytes = new Uint8Array(headerSize);
  #header = new Float64Array(this.#bytes.buffer);

  /**
   * Returns an entity's row, or -1.
   * @param {number} id
   */
  row(id) {
    if (this.ids[this.#rows.get(id) ?? -1] !== id) {
      const row = this.ids.indexOf(id);
      if (row < 0) return row;
      this.#rows = new Map(Array.from(this.ids, (each, at) => [each, at]));
    }
    return this.#rows.get(id) ?? -1;
  }

  /**
   * Has Go fill a frame, and returns what it answered.
   * @template T
   * @param {Frame} frame
   * @param {import("./engine.js").Engine} engine
   * @param {Column[]} columns
   * @param {() => T} call
   */
  static fill(frame, engine, columns, call) {
    const before = frame.#bytes;
    engine.block = (size) => {
      if (size > frame.#bytes.length) {
        frame.#bytes = new Uint8Array(2 * size);
        frame.#header = new Float64Array(frame.#bytes.buffer);
      }
      return frame.#bytes;
    };
    const answer = call();
    const [stride, count] = frame.#header;
    [, , frame.me, frame.viewpoint, frame.seat, frame.tick] = frame.#header;
    if (count !== frame.count || frame.#bytes !== before) {
      frame.count = count;
      for (const { component, name, kind, start } of columns) {
        if (component) frame.components[component] ??= {};
        const array = new arrays[kind](frame.#bytes.buffer, headerSize + start * stride, count);
        Reflect.set(component ? frame.components[component] : frame, name, array);
      }
    }
    return answer;
  }
}
