// Keeps a socket open to one of a join reply's edges. The Go client says when an edge has gone silent.

import { sleep } from "./gateway.js";
import { openers } from "./sockets.js";

/** @typedef {import("./sockets.js").Socket} Socket */

// An edge has this long to open before the next is tried beside it.
const headStartMs = 500;
const repinMs = 3000;

/** @param {import("./sockets.js").Edge} edge */
const address = (edge) => String([edge.webTransportUrl, edge.certificateHashes, edge.webSocketUrl]);

/** The sockets of one game connection, one at a time. */
export class Line {
  /** @type {(datagram: Uint8Array) => void} */
  onDatagram = () => {};
  /** Runs once datagrams go to another socket. */
  onMove = () => {};
  /** @type {(error: Error) => void} */
  onEnd = () => {};

  #opener;
  #address;
  #ended = false;
  /** In the order in which to try them. */
  #edges;
  #relayed;
  /** @type {Socket | undefined} */
  #socket;
  #moving = false;
  #closed = false;

  /**
   * @param {keyof typeof openers} transport
   * @param {import("./gateway.js").JoinReply} reply
   */
  constructor(transport, reply) {
    this.transport = transport;
    this.#opener = openers[transport];
    this.#address = address(reply);
    this.#edges = [reply, ...(reply.spareEdges ?? [])];
    this.#relayed = Boolean(reply.routingTicket);
  }

  /**
   * Takes the first edge that opens.
   * @param {number} patience in milliseconds
   */
  async open(patience) {
    const late = sleep(patience).then(() => new Error("the server did not answer"));
    const edges = this.#edges;
    /** @type {Promise<void>[]} */
    const attempts = [];
    let settled = false;
    /** @param {number} i */
    const attempt = async (i) => {
      const socket = this.#opener(
        edges[i],
        (datagram) => this.#socket === socket && this.onDatagram(datagram),
      );
      const failure = await Promise.race([socket.opened.then(() => {}), socket.ended, late]);
      if (failure || settled || this.#closed) {
        socket.close();
        throw failure ?? new Error("closed");
      }
      settled = true;
      this.#edges = [...edges.slice(i + 1), ...edges.slice(0, i + 1)];
      this.#adopt(socket);
    };
    for (let i = 0; i < edges.length && !settled && !this.#closed; i++) {
      attempts.push(attempt(i));
      await Promise.race([Promise.any(attempts).catch(() => {}), sleep(headStartMs)]);
    }
    await Promise.any(attempts).catch(({ errors }) => Promise.reject(errors[0] ?? new Error("closed")));
  }

  /**
   * Says whether the line is open, and leads to the server that a newer reply names, or to an edge.
   * @param {import("./gateway.js").JoinReply} reply
   */
  serves(reply) {
    return !this.#ended && (this.#relayed || address(reply) === this.#address);
  }

  /** Moves to the next edge that opens, or ends if none does. */
  async repin() {
    if (this.#moving || this.#closed || this.#ended) return;
    this.#moving = true;
    await this.open(repinMs).catch((error) => this.#end(error));
    this.#moving = false;
  }

  /** @param {Uint8Array<ArrayBuffer>} datagram */
  send(datagram) {
    this.#socket?.send(datagram);
  }

  close() {
    this.#closed = true;
    this.#socket?.close();
    this.#socket = undefined;
  }

  /** @param {Error} error */
  #end(error) {
    this.#ended = true;
    this.onEnd(error);
  }

  /** @param {Socket} socket */
  #adopt(socket) {
    const rested = sleep(headStartMs); // so that edges which hang up at once are not tried in a tight loop
    this.#socket?.close();
    this.#socket = socket;
    socket.ended.then(async (error) => {
      if (!this.#relayed) return this.#end(error);
      await rested;
      if (this.#socket === socket) this.repin();
    });
    this.onMove();
  }
}
