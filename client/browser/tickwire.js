// Tickwire's browser client, for any game. docs/browser.md is the guide.

import { Connection } from "./tickwire/connection.js";
import { Engine } from "./tickwire/engine.js";
import { Frame } from "./tickwire/frame.js";
import { live, Refusal, Seat } from "./tickwire/gateway.js";
import { stage } from "./tickwire/input.js";
import { openers } from "./tickwire/sockets.js";

export { Frame, live, Refusal };

/** @typedef {"connecting" | "playing" | "reconnecting" | "closed"} State */
/** @typedef {"webtransport" | "websocket"} Transport */
/** @typedef {ReturnType<typeof JSON.parse>} Data A Go struct's exported fields, by their Go names. */
/** @typedef {{ name: string, kind: string, pulse: boolean }} InputField `kind` is Go's, such as "int8". */
/** @typedef {{ Name: string, Value: Data, Changed: string[] }} Notice */

/**
 * @typedef {object} Settings
 * @property {AbortSignal} [signal] ends the join, and any wait for a seat; it does nothing once that has resolved
 * @property {Transport | "auto"} [transport] "auto", the default, falls back from WebTransport to WebSocket
 * @property {boolean} [skipDevice] keeps the client from timing this device and telling the server its speed
 * @property {(share: number) => void} [onProgress] how much of game.wasm has loaded, from 0 to 1
 */

/** @typedef {Settings & import("./tickwire/gateway.js").Application} Options */

/**
 * @typedef {object} Stats The counts run on through reconnections.
 * @property {number} rttMs
 * @property {number} loss the share of the server's recent packets that did not arrive
 * @property {number} bytesIn
 * @property {number} bytesOut
 * @property {number} corrections
 * @property {number} desyncs
 * @property {number} resumes
 * @property {"good" | "strained" | "poor"} tier
 */

// These two are as in player.go.
const Status = { connecting: 0, playing: 1, reconnecting: 2, lost: 3, refused: 4 };
const idleMs = 50;

const pollMs = 8;

/**
 * Gives one of package browser's own structs JavaScript's spelling.
 * @param {object} value
 * @returns {Data}
 */
const lowerKeys = (value) =>
  Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key[0].toLowerCase() + key.slice(1), field]),
  );

/**
 * Loads the server's game and takes a seat in it. It resolves once the first snapshot has come.
 * @param {Options} options
 */
export function join(options) {
  return Game.join(options);
}

/** A seat in a game. Make one with {@link join}. */
export class Game {
  /** @type {State} */
  state = "connecting";
  /**
   * Why the game is reconnecting, or has closed by itself.
   * @type {Error | undefined}
   */
  error;
  /** @type {Transport} */
  transport = "webtransport";

  #engine = new Engine();
  /** @type {Connection | undefined} */
  #connection;
  #closing = new AbortController();
  /** @type {import("./tickwire/frame.js").Column[]} */
  #columns = [];
  #frame = new Frame();
  #latest = new Frame();
  #drawnAt = 0;
  /** @type {InputField[]} */
  #inputFields = [];
  #link = { delayMs: 0, jitterMs: 0, loss: 0 };
  #debug = { prediction: true, interpolation: true };
  /** @type {Stats} */
  #stats = {
    rttMs: 0,
    loss: 0,
    bytesIn: 0,
    bytesOut: 0,
    corrections: 0,
    desyncs: 0,
    resumes: 0,
    tier: "good",
  };
  /** @type {Map<string, Data>} */
  #replicas = new Map();
  /** @type {Notice[]} */
  #events = [];
  #delivering = false;
  /** @type {Map<string, Set<Function>>} */
  #callbacks = new Map();

  /** @param {Options} options */
  static async join({ transport = "auto", onProgress = () => {}, skipDevice, signal, ...application }) {
    signal?.throwIfAborted();
    if (transport !== "auto" && !Object.hasOwn(openers, transport)) {
      throw new RangeError(`transport is "${transport}"; it must be "auto", "webtransport" or "websocket"`);
    }
    const game = new Game();
    game.#engine.skipDevice = Boolean(skipDevice);
    const abort = () => game.close();
    signal?.addEventListener("abort", abort);
    try {
      await game.#start(onProgress);
      const about = { ...application, version: game.#engine.call("version") };
      about.experienceId ??= game.name;
      const seat = new Seat(about, game.#closing.signal);
      await game.#connect(seat, transport === "auto" ? ["webtransport", "websocket"] : [transport]);
    } catch (error) {
      if (error instanceof Refusal) game.#end(error);
      game.close();
      throw signal?.aborted ? signal.reason : error;
    } finally {
      signal?.removeEventListener("abort", abort);
    }
    // Events that came with the first snapshot wait for the handlers that the caller is about to add.
    setTimeout(() => {
      game.#delivering = true;
      game.#deliver();
    });
    return game;
  }

  /** The name given to ecs.Define. */
  get name() {
    return this.#engine.game;
  }

  /** Where the gateway has placed the player. `preferredRegion` is set if a better region was full or dead. */
  get placement() {
    const { sessionId, region, preferredRegion } = this.#connection?.seat.reply ?? {};
    return { sessionId, region, preferredRegion };
  }

  /**
   * Runs the client and returns what to draw: the player's own entities predicted, and others interpolated.
   * Call it once in each animation frame. While reconnecting, it returns the last that there was.
   */
  frame() {
    this.#drawnAt = performance.now();
    const call = () => this.#engine.call("frame", this.#drawnAt);
    this.#take(Frame.fill(this.#frame, this.#engine, this.#columns, call));
    return this.#frame;
  }

  /** Returns the server's newest positions, neither predicted nor interpolated. */
  latest() {
    Frame.fill(this.#latest, this.#engine, this.#columns, () => this.#engine.call("latest"));
    return this.#latest;
  }

  /**
   * Sets fields of the input by their Go names. Others keep their values, and a pulse fires once.
   * @param {Record<string, number | boolean>} fields
   */
  setInput(fields) {
    stage(this.#engine.input, this.#inputFields, fields);
  }

  /**
   * Lists what {@link setInput} takes.
   * @returns {InputField[]}
   */
  inputFields() {
    return structuredClone(this.#inputFields);
  }

  /**
   * Handles the server's events of a Go type. It returns a function that stops that.
   * @param {string} name
   * @param {(event: Data) => void} handle
   */
  on(name, handle) {
    this.#engine.call("subscribe", String(name));
    return this.#add(`event ${name}`, handle);
  }

  /**
   * Sends an event of a Go type. It throws if there is no connection, or if the server would refuse the event.
   * @param {string} name
   * @param {object} [event]
   */
  send(name, event = {}) {
    if (this.state !== "playing") throw new Error(`the game is ${this.state}`);
    this.#engine.call("send", String(name), JSON.parse(JSON.stringify(event)));
  }

  /**
   * Follows a replica, starting at once if it is here. It returns a function that stops that.
   * @param {string} name
   * @param {(value: Data, changedFields: string[]) => void} listener gets undefined once the replica is removed
   */
  listen(name, listener) {
    const value = this.replica(name);
    if (value !== undefined) listener(value, Object.keys(value));
    return this.#add(`replica ${name}`, listener);
  }

  /**
   * Returns a replica's value, or undefined if the client has none of that name.
   * @param {string} name
   */
  replica(name) {
    if (!this.#replicas.has(name)) {
      this.#replicas.set(name, undefined);
      this.#take(this.#engine.call("watch", String(name)));
    }
    return this.#replicas.get(name);
  }

  /**
   * Returns a copy of the shared asset of a Go type.
   * @param {string} name
   */
  asset(name) {
    return this.#engine.call("asset", String(name));
  }

  /** @returns {Stats} */
  stats() {
    this.#stats = lowerKeys(this.#engine.call("stats") ?? this.#stats);
    return this.#stats;
  }

  /**
   * Makes the link worse: delayMs is added to the round trip, and the others apply in each direction.
   * @param {{ delayMs?: number, jitterMs?: number, loss?: number }} changes
   */
  setLink(changes) {
    const link = { ...this.#link, ...changes };
    for (const [name, most] of Object.entries({ delayMs: 10_000, jitterMs: 10_000, loss: 1 })) {
      const value = Reflect.get(link, name);
      if (!(Number.isFinite(value) && value >= 0 && value <= most)) {
        throw new RangeError(`${name} is ${value}; it must be a number from 0 to ${most}`);
      }
    }
    this.#link = link;
    this.#engine.call("setLink", link.delayMs, link.jitterMs, link.loss);
  }

  /**
   * Turns prediction or interpolation off, to show what each does.
   * @param {{ prediction?: boolean, interpolation?: boolean }} changes
   */
  setDebug(changes) {
    const { prediction, interpolation } = Object.assign(this.#debug, changes);
    this.#engine.call("setDebug", prediction, interpolation);
  }

  /**
   * Follows changes of state. It returns a function that stops that.
   * @param {(state: State) => void} listener
   */
  onState(listener) {
    return this.#add("state", listener);
  }

  /** Gives up the seat. */
  close() {
    if (this.state !== "closed") this.#connection?.seat.leave();
    this.#end(undefined);
  }

  /** @param {(share: number) => void} onProgress */
  async #start(onProgress) {
    const engine = this.#engine;
    await engine.start(onProgress, () => this.#end(new Error("game.wasm has stopped; the console says why")));
    if (this.state === "closed") engine.stop();
    this.#closing.signal.throwIfAborted();
    this.#columns = engine.call("columns").map(lowerKeys);
    this.#inputFields = engine.call("inputFields").map(lowerKeys);
    engine.input = new Float64Array(this.#inputFields.length).fill(Number.NaN);

    const { signal } = this.#closing;
    const timer = setInterval(() => this.#poll(), pollMs);
    signal.addEventListener("abort", () => clearInterval(timer));
    const release = () => document.hidden && engine.call("release");
    document.addEventListener("visibilitychange", release, { signal });
  }

  /** Does what frames leave undone. In a hidden tab timers are throttled too, and arrivals run the client. */
  #poll() {
    const now = performance.now();
    if (now - this.#drawnAt >= idleMs || this.#link.delayMs || this.#link.jitterMs) {
      this.#take(this.#engine.call("poll", now));
    }
  }

  /**
   * @param {Seat} seat
   * @param {Transport[]} transports
   */
  #connect(seat, transports) {
    this.#connection = new Connection(this.#engine, seat, transports, {
      signal: this.#closing.signal,
      state: () => this.state,
      delayMs: () => this.#link.delayMs + this.#link.jitterMs,
      onTransport: (transport) => {
        this.transport = transport;
      },
      onNews: (told) => this.#take(told),
      onNoToken: (error) => {
        this.error = error;
        if (error instanceof Refusal) this.#end(error);
        else this.#engine.call("noToken");
      },
    });
    return this.#connection.connect();
  }

  /**
   * @param {number} status
   * @param {string} reason
   */
  #follow(status, reason) {
    if (status === Status.playing) {
      this.#enter("playing", undefined);
      this.#connection?.established();
    } else if (status === Status.reconnecting) {
      this.#enter("reconnecting", this.error ?? new Error("the server has stopped answering"));
    } else if (status !== Status.connecting) {
      const failure = status === Status.refused ? new Refusal(reason) : new Error(reason);
      if (this.state === "connecting") this.#connection?.settle(failure);
      else this.#end(failure);
    }
  }

  /** @param {Error | undefined} error */
  #end(error) {
    if (this.state === "closed") return;
    this.#closing.abort();
    this.stats();
    this.#engine.stop();
    this.#connection?.close(error ?? new Refusal("closed"));
    this.#enter("closed", error);
  }

  /**
   * @param {State} state
   * @param {Error | undefined} error
   */
  #enter(state, error) {
    if (this.state === "closed") return;
    const changed = state !== this.state;
    this.state = state;
    this.error = error;
    if (changed) this.#announce("state", state);
  }

  /**
   * @param {{
   *   Status: number, Reason: string, EdgeDead: boolean, WantsToken: boolean,
   *   News: Record<"Replicas" | "Events", Notice[]>,
   * }} [told]
   */
  #take(told) {
    if (!told) return;
    const { Replicas, Events } = told.News;
    for (const { Name, Value } of Replicas) this.#replicas.set(Name, Value ?? undefined);
    for (const { Name, Value, Changed } of Replicas)
      this.#announce(`replica ${Name}`, Value ?? undefined, Changed);
    this.#events.push(...Events);
    this.#deliver();
    this.#follow(told.Status, told.Reason);
    if (told.WantsToken) this.#connection?.resume();
    if (told.EdgeDead) this.#connection?.repin();
  }

  #deliver() {
    if (!this.#delivering) return;
    for (const { Name, Value } of this.#events.splice(0)) this.#announce(`event ${Name}`, Value);
  }

  /**
   * @param {string} topic
   * @param {Function} callback
   */
  #add(topic, callback) {
    const callbacks = this.#callbacks.get(topic) ?? new Set();
    this.#callbacks.set(topic, callbacks.add(callback));
    return () => void callbacks.delete(callback);
  }

  /**
   * @param {string} topic
   * @param {unknown[]} args
   */
  #announce(topic, ...args) {
    for (const callback of [...(this.#callbacks.get(topic) ?? [])]) {
      try {
        callback(...args);
      } catch (error) {
        reportError(error); // a bug in one callback must not cost the others their news
      }
    }
  }
}
