// Gets a game's client a line to its server and tokens to show there: at first, and after each outage.

import { Refusal, sleep } from "./gateway.js";
import { Line } from "./line.js";
import { decode } from "./sockets.js";

/** @typedef {import("../tickwire.js").Transport} Transport */
/** @typedef {import("./gateway.js").JoinReply} JoinReply */

/**
 * @typedef {object} Owner
 * @property {AbortSignal} signal ends when the game closes
 * @property {() => import("../tickwire.js").State} state
 * @property {() => number} delayMs the most that the simulated link adds
 * @property {(transport: Transport) => void} onTransport
 * @property {(told: import("../tickwire.js").Data) => void} onNews
 * @property {(error: Error) => void} onNoToken
 */

// As pin.Trial.
const trialMs = 2000;
const patienceMs = { withFallback: 3000, last: 10_000 };

export class Connection {
  /**
   * Ends the wait for a first connection.
   * @type {(failure?: Error) => void}
   */
  settle = () => {};

  #engine;
  #transports;
  #owner;
  /** @type {Line | undefined} */
  #line;
  #resuming = false;
  /** Since when tokens have been tried on this line, in this outage. */
  #triedAt = Number.POSITIVE_INFINITY;

  /**
   * @param {import("./engine.js").Engine} engine
   * @param {import("./gateway.js").Seat} seat
   * @param {Transport[]} transports
   * @param {Owner} owner
   */
  constructor(engine, seat, transports, owner) {
    this.#engine = engine;
    this.seat = seat;
    this.#transports = transports;
    this.#owner = owner;
    engine.onDatagram = (datagram) => this.#line?.send(datagram);
  }

  /** Takes in that the server answers. */
  established() {
    this.#triedAt = Number.POSITIVE_INFINITY;
    this.settle();
  }

  repin() {
    this.#line?.repin();
  }

  /** @param {Error} reason is what a wait for the first connection ends with */
  close(reason) {
    this.#line?.close();
    this.settle(reason);
  }

  /** Makes the first connection. A transport that follows a failed one gets a token of its own. */
  async connect() {
    const unused = [await this.seat.take()];
    await this.#withTransport(async (transport) => {
      const reply = unused.pop() ?? (await this.seat.take());
      const line = await this.#open(transport, reply);
      /** @type {Promise<Error | undefined>} */
      const settled = new Promise((resolve) => {
        this.settle = resolve;
        // The server's last word, such as a refusal, may still be in the simulated link.
        line.onEnd = (error) => sleep(100 + this.#owner.delayMs()).then(() => resolve(error));
      });
      this.#present("connect", reply, line);
      const failure = await settled;
      if (!failure) return;
      line.close();
      this.#line = undefined;
      throw failure;
    });
  }

  /** Gets the client a token for its seat. The Go client says when, and paces the tries. */
  async resume() {
    if (this.#resuming || !this.#line) return;
    this.#resuming = true;
    const state = this.#owner.state(); // "connecting", if the first handshake is stuck
    try {
      const reply = await this.seat.resume();
      let line = this.#line;
      // An edge shows that the socket works. Without one, tokens that do not help put it in doubt.
      const trusted =
        line?.serves(reply) && (reply.routingTicket || performance.now() - this.#triedAt < trialMs);
      if (this.#owner.state() !== state || !line) return;
      if (!trusted && state === "reconnecting")
        line = await this.#withTransport((transport) => this.#open(transport, reply));
      if (this.#owner.state() === state) {
        this.#triedAt = Math.min(trusted ? this.#triedAt : Number.POSITIVE_INFINITY, performance.now());
        this.#present("resume", reply, line);
      } else if (line !== this.#line) line.close();
    } catch (error) {
      if (this.#owner.state() === state) this.#owner.onNoToken(/** @type {Error} */ (error));
    } finally {
      this.#resuming = false;
    }
  }

  /**
   * Tries each transport in turn, and from then on starts with the one that worked.
   * @template T
   * @param {(transport: Transport) => Promise<T>} attempt
   */
  async #withTransport(attempt) {
    const failures = [];
    for (const transport of this.#transports) {
      try {
        const result = await attempt(transport);
        this.#transports = [transport, ...this.#transports.filter((other) => other !== transport)];
        return result;
      } catch (error) {
        if (error instanceof Refusal) throw error;
        failures.push(`${transport}: ${/** @type {Error} */ (error).message}`);
      }
    }
    throw new Error(failures.join("; "));
  }

  /**
   * @param {Transport} transport
   * @param {JoinReply} reply
   */
  async #open(transport, reply) {
    this.#owner.signal.throwIfAborted();
    const line = new Line(transport, reply);
    await line.open(transport === this.#transports.at(-1) ? patienceMs.last : patienceMs.withFallback);
    if (this.#owner.state() === "closed") line.close();
    this.#owner.signal.throwIfAborted();
    return line;
  }

  /**
   * Has the client show a reply's tokens to the server, through a line that replaces any other.
   * @param {"connect" | "resume"} call
   * @param {JoinReply} reply
   * @param {Line} line
   */
  #present(call, reply, line) {
    const engine = this.#engine;
    if (line !== this.#line) this.#line?.close();
    this.#line = line;
    this.#owner.onTransport(line.transport);
    line.onMove = () => engine.call("move", performance.now());
    line.onDatagram = (datagram) => {
      engine.datagram = datagram;
      this.#owner.onNews(engine.call("receive", performance.now()));
    };
    engine.datagram = decode(reply.routingTicket ?? "");
    engine.call(call, performance.now(), String(reply.joinToken));
  }
}
