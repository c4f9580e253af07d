// The server's JSON, as package inspect writes it.

/** @typedef {[number, number, number]} Point A coordinate that is not finite is null, and draws as zero. */

/**
 * @typedef {object} Game
 * @property {string} Name
 * @property {number} TickRate
 * @property {number} FrameHz
 * @property {number} Axes
 * @property {{Kind: string, Radius: number, Hz: number}[]} Rings
 * @property {[Point, Point][]} Walls
 * @property {Timeline} [Replay]
 */

/** @typedef {{First: number, Last: number, Difference: {tick: number, fields: string[]} | null}} Timeline */
/** @typedef {{Name: string, Fields: [string, string][]}} Component */

/**
 * @typedef {object} Player
 * @property {string} Player
 * @property {string} Controls
 * @property {"good" | "strained" | "poor"} Tier
 * @property {number} RTTMs
 * @property {number} JitterMs
 * @property {number} Loss
 * @property {number} Throughput
 * @property {number} Budget
 * @property {{Late: number, Lost: number, Rejected: number}} Inputs
 */

/**
 * @typedef {object} Standing
 * @property {string} Reason
 * @property {string} Audience
 * @property {number} Ring
 * @property {number | null} Distance
 * @property {number} Reach
 * @property {number} Hz
 * @property {boolean} Visible
 * @property {boolean} Held
 * @property {boolean} Overdue
 * @property {number} Age
 * @property {string} [Leader]
 * @property {Component[]} [Values]
 */

/** @typedef {{ID: string, Shape: number, At?: Point, Why?: Standing}} Entity */
/** @typedef {{Name: string, Kind: string, Value: string, Hz: number, Current: boolean}} Replica */

/**
 * @typedef {object} Report
 * @property {number} Tick
 * @property {number} Population
 * @property {Player[]} Players
 * @property {{Name: string, System: boolean, Micros: number[]}[]} Timings
 * @property {{Group: string, Name: string, Rate: number}[]} Bytes
 * @property {Entity[]} Entities
 * @property {string[][]} Shapes
 * @property {{Eye: Point | null, Visible: number, Replicas: Replica[]} | null} View
 * @property {Component[]} [State]
 */

/** @typedef {{player: string, entity: string}} Focus A player's id and an entity's index, or empty. */

/** @param {string} path */
async function get(path) {
  // The page's own URL may hold a user name and password, which fetch refuses.
  const response = await fetch(`${location.origin}${location.pathname}api/${path}`);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @returns {Promise<Game>} */
export const getGame = () => get("game");

/** @returns {Promise<{ID: string, Players: number}[]>} */
export const getSessions = () => get("sessions");

/** @type {(session: string, query: Focus & {tick?: string}) => Promise<Report>} */
export const getReport = (session, query) =>
  get(`sessions/${encodeURIComponent(session)}?${new URLSearchParams(query)}`);

/** Returns the index of an id such as "12v3". @param {string} id */
export const indexOf = (id) => id.split("v")[0];
