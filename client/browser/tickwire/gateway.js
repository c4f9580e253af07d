// The gateway's endpoints: taking a seat, waiting for one, returning to it and giving it up.

/** @typedef {import("./sockets.js").Edge} Edge */
/**
 * @typedef {Edge & {
 *   sessionId: string, region: string, preferredRegion?: string,
 *   joinToken: string, resumeToken: string, routingTicket?: string, spareEdges?: Edge[],
 * }} JoinReply
 */
/** @typedef {{ ticketId: string, waitingFor: string }} Ticket */

/**
 * @typedef {object} Application
 * @property {string} [playerId] a guest's name
 * @property {string | (() => string | Promise<string>)} [credential] a JWT, or what returns a fresh one
 * @property {string} [experienceId] the game's name by default
 * @property {string[]} [party] the ids of all who are to play together
 * @property {Record<string, number>} [pings] milliseconds by region, in place of measuring them
 * @property {(waitingFor: string) => void} [onWait] told "room", "party", "match" or "region"
 * @property {string} [gateway] its URL, if that is not where this module came from
 */

const requestMs = 10_000;
// A gateway that takes this long to say no has been waiting for the session.
const heldMs = 1000;
const farewellMs = 1000;
const pollMs = { first: 100, most: 1500 };
const maxOutageMs = 30_000;
// The first sample pays for the connection.
const beacon = { samples: 4, ms: 1500 };

/** An end after which asking again is of no use. */
export class Refusal extends Error {
  /** The HTTP status, if it was the gateway that refused. */
  status = 0;
}

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Fetches, and throws the cause of any answer from 400 up.
 * @param {string} path
 * @param {RequestInit} [init]
 * @param {string} [base]
 */
export async function request(path, init, base = new URL("..", import.meta.url).href) {
  const response = await fetch(`${base.replace(/\/$/, "")}/${path}`, init);
  if (response.ok) return response;
  const { status, statusText } = response;
  const { error } = await response.json().catch(() => ({ error: statusText }));
  const message = `/${path.split("/")[0]} answered ${status}: ${error}`;
  throw Object.assign(status < 500 && status !== 429 ? new Refusal(message) : new Error(message), { status });
}

/**
 * Asks whether a session is running.
 * @param {string} sessionId
 * @param {{ gateway?: string, signal?: AbortSignal }} [options]
 * @returns {Promise<boolean>}
 */
export async function live(sessionId, { gateway, signal } = {}) {
  const response = await request(`sessions/${encodeURIComponent(sessionId)}`, { signal }, gateway);
  return (await response.json()).live;
}

/**
 * Returns the best round trip to a beacon, or Infinity.
 * @param {string} url
 */
async function time(url) {
  const signal = AbortSignal.timeout(beacon.ms);
  let best = Number.POSITIVE_INFINITY;
  try {
    for (let i = 0; i < beacon.samples; i++) {
      const sent = performance.now();
      await fetch(url, { mode: "no-cors", cache: "no-store", credentials: "omit", signal });
      best = Math.min(best, performance.now() - sent);
    }
  } catch {} // the samples so far stand
  return best;
}

/**
 * A join waits for these, or a slow one could free the seat that it is about to get.
 * @type {Promise<unknown>}
 */
let farewells = Promise.resolve();

/** One player's place, as the gateway knows it. */
export class Seat {
  /** @type {JoinReply | undefined} */
  reply;
  #application;
  #signal;

  /**
   * @param {Application & { version: string }} application
   * @param {AbortSignal} signal ends every request, and any wait
   */
  constructor(application, signal) {
    this.#application = application;
    this.#signal = signal;
  }

  /** Returns a reply for a first connection: to the seat that is held or, if there is none, to a new one. */
  async take() {
    try {
      if (this.reply) return await this.resume();
    } catch (error) {
      // A conflict means that a newer join has the seat, which joining again would take back.
      if (!(error instanceof Refusal) || error.status === 409) throw error;
    }
    this.reply = await this.#join();
    return this.reply;
  }

  /**
   * Returns a new reply for the seat. It asks again at once for as long as the gateway holds each request.
   * @returns {Promise<JoinReply>}
   */
  async resume() {
    const began = performance.now();
    try {
      const reply = await this.#call("POST", ...this.#about(/** @type {JoinReply} */ (this.reply), "resume"));
      this.reply = reply;
      return reply;
    } catch (error) {
      if (Object(error).status !== 503 || performance.now() - began < heldMs) throw error;
      return this.resume();
    }
  }

  /** Gives the seat up. */
  leave() {
    if (this.reply) this.#farewell("POST", ...this.#about(this.reply, "leave"));
  }

  /** @returns {Promise<JoinReply>} */
  async #join() {
    const { experienceId, playerId, version, party, credential } = this.#application;
    const pings = this.#application.pings ?? (await this.#ping());
    const bearer = typeof credential === "function" ? await credential() : credential;
    await farewells;
    const answer = await this.#call(
      "POST",
      "join",
      { experienceId, playerId, version, party, pings },
      bearer,
    );
    return answer.ticketId ? this.#wait(answer) : answer;
  }

  async #ping() {
    /** @type {{ region: string, url: string }[]} */
    const beacons = await this.#call("GET", "regions").catch(() => []); // then the gateway goes by the address
    if (beacons.length < 2) return undefined;
    const times = await Promise.all(beacons.map(async ({ region, url }) => [region, await time(url)]));
    return Object.fromEntries(times.filter(([, ms]) => Number.isFinite(ms)));
  }

  /**
   * Polls a ticket until it has a seat, and cancels it otherwise.
   * @param {Ticket} ticket
   */
  async #wait({ ticketId, waitingFor }) {
    const path = `join/${encodeURIComponent(ticketId)}`;
    const { onWait = () => {} } = this.#application;
    const aborted = new Promise((resolve) => this.#signal.addEventListener("abort", resolve));
    let answeredAt = performance.now();
    try {
      onWait(waitingFor);
      for (let pause = pollMs.first; ; pause = Math.min(1.25 * pause, pollMs.most)) {
        await Promise.race([sleep(pause * (0.5 + Math.random())), aborted]);
        this.#signal.throwIfAborted();
        const answer = await this.#call("GET", path).catch((error) => {
          if (error instanceof Refusal || performance.now() - answeredAt > maxOutageMs) throw error;
        });
        if (!answer) continue;
        if (!answer.ticketId) return answer;
        answeredAt = performance.now();
        if (answer.waitingFor !== waitingFor) onWait(answer.waitingFor);
        waitingFor = answer.waitingFor;
      }
    } catch (error) {
      this.#farewell("DELETE", path);
      throw error;
    }
  }

  /**
   * @param {JoinReply} reply
   * @param {string} verb
   * @returns {[string, object]}
   */
  #about({ sessionId, resumeToken }, verb) {
    return [`sessions/${encodeURIComponent(sessionId)}/${verb}`, { resumeToken }];
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {object} [body]
   * @param {string} [bearer]
   */
  async #call(method, path, body, bearer) {
    const headers = new Headers(body ? { "Content-Type": "application/json" } : {});
    if (bearer) headers.set("Authorization", `Bearer ${bearer}`);
    const signal = AbortSignal.any([this.#signal, AbortSignal.timeout(requestMs)]);
    const init = { method, headers, body: JSON.stringify(body), signal };
    return (await request(path, init, this.#application.gateway)).json();
  }

  /**
   * Frees what would lapse anyway, even as the page unloads.
   * @param {string} method
   * @param {string} path
   * @param {object} [body]
   */
  #farewell(method, path, body) {
    const init = {
      method,
      body: JSON.stringify(body),
      keepalive: true,
      signal: AbortSignal.timeout(farewellMs),
    };
    farewells = Promise.allSettled([farewells, request(path, init, this.#application.gateway)]).then(
      () => {},
    );
  }
}
