// Loads game.wasm and calls into it. main_js.go is the other side.

import { request } from "./gateway.js";

/** @param {(share: number) => void} onProgress */
async function compile(onProgress) {
  const response = await request("game.wasm");
  const size = Number(response.headers.get("Tickwire-Size"));
  let loaded = 0;
  const counter = new TransformStream({
    transform(chunk, out) {
      loaded += chunk.length;
      onProgress(Math.min(loaded / size, 1));
      out.enqueue(chunk);
    },
  });
  return WebAssembly.compileStreaming(new Response(response.body?.pipeThrough(counter), response));
}

/** One instance of the Go client. */
export class Engine {
  game = "";
  /** Go reads this as it starts. */
  skipDevice = false;
  /**
   * The datagram for the next "receive", or the routing ticket for the next "connect" or "resume".
   * @type {Uint8Array}
   */
  datagram = new Uint8Array();
  /** Each input field's new value, or NaN. Go takes them whenever it runs the client. */
  input = new Float64Array();
  failure = "";
  /** @type {(datagram: Uint8Array<ArrayBuffer>) => void} */
  onDatagram = () => {};
  /** @type {(size: number) => Uint8Array} */
  block = (size) => new Uint8Array(size);
  /** @type {Record<string, (...args: unknown[]) => string | null>} */
  #calls = {};

  /**
   * Downloads and starts the client for the server's game.
   * @param {(share: number) => void} onProgress
   * @param {() => void} onExit runs when the Go program has ended, by a close or a panic
   */
  async start(onProgress, onExit) {
    const [module, about] = await Promise.all([compile(onProgress), request("game").then((r) => r.json())]);
    await import(new URL("../wasm_exec.js", import.meta.url).href);
    const go = new (Reflect.get(globalThis, "Go"))();
    const tickwire = this.#imports(() => memory.buffer);
    const instance = await WebAssembly.instantiate(module, { ...go.importObject, tickwire });
    const memory = /** @type {WebAssembly.Memory} */ (instance.exports.mem);
    this.game = about.name;
    Reflect.set(globalThis, "tickwireHost", this);
    go.run(instance).then(() => {
      this.#calls = {};
      onExit();
    });
    Reflect.deleteProperty(globalThis, "tickwireHost");
    if (!this.#calls.connect) throw new Error(this.failure || "game.wasm does not call tickwire.Main");
  }

  /**
   * Calls Go and parses its answer. It throws Go's error, and does nothing once Go has ended.
   * @param {string} name
   * @param {unknown[]} args
   */
  call(name, ...args) {
    this.failure = "";
    const answer = this.#calls[name]?.(...args);
    if (this.failure) throw new Error(this.failure);
    return answer ? JSON.parse(answer) : undefined;
  }

  /** Says goodbye to the server and ends the Go program. */
  stop() {
    this.call("close", performance.now());
    this.#calls = {};
  }

  /**
   * Go calls this as it starts.
   * @param {Record<string, (...args: unknown[]) => string | null>} calls
   */
  ready(calls) {
    this.#calls = calls;
  }

  /**
   * The functions that imports_js.go declares.
   * @param {() => ArrayBuffer} memory
   * @returns {Record<string, (address: number, size: number) => unknown>}
   */
  #imports(memory) {
    return {
      readInput: (to) => {
        new Float64Array(memory(), to, this.input.length).set(this.input);
        this.input.fill(Number.NaN);
      },
      readDatagram: (to, room) => {
        if (this.datagram.length > room) return 0;
        new Uint8Array(memory(), to, room).set(this.datagram);
        return this.datagram.length;
      },
      writeDatagram: (from, size) => this.onDatagram(new Uint8Array(memory(), from, size).slice()),
      writeFrame: (from, size) => this.block(size).set(new Uint8Array(memory(), from, size)),
    };
  }
}
