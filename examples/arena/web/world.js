// Turns the typed arrays of a frame into objects that last as long as their entities.

import { EYES, ROCKET_RELOAD_TICKS, TICKS_PER_SECOND } from "./rules.js";
import { MathUtils, Vector3 } from "./third_party/three.js";

/** @typedef {import("/tickwire.js").Frame} Frame */

export class Player {
  position = new Vector3();
  velocity = new Vector3();
  seat = 0;
  yaw = 0;
  pitch = 0;
  grounded = true;
  firing = false;
  /** How far its legs are through a stride, in radians. */
  stride = 0;
}

export class Rocket {
  position = new Vector3();
  velocity = new Vector3();
  /** Where its smoke ends, once it has any. @type {Vector3 | undefined} */
  trail;
  exploded = false;
}

/**
 * Copies a row's Pos or Vel into a vector.
 * @param {Vector3} vector
 * @param {Frame["components"][string]} component
 * @param {number} row
 */
export const read = (vector, { X, Y, Z }, row) => vector.set(X[row], Y[row], Z[row]);

/**
 * Returns the line of sight, at length 1.
 * @param {import("./controls.js").Aim} aim
 */
export const direction = ({ yaw, pitch }) =>
  new Vector3(Math.cos(yaw) * Math.cos(pitch), Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch));

export class World {
  /** @type {Map<number, Player>} */
  players = new Map();
  /** @type {Map<number, Rocket>} */
  rockets = new Map();
  /** The rockets that the last frame had and this one lacks. @type {Rocket[]} */
  spent = [];
  /** Undefined while dead. @type {Player | undefined} */
  me;
  seat = 0;
  eye = new Vector3();
  health = 0;
  /** How far the next rocket is loaded, from 0 to 1. */
  reload = 1;
  /** Undefined while alive. @type {number | undefined} */
  secondsToRespawn;

  /** @param {Frame} frame */
  update(frame) {
    const { Pos, Vel, Stance, Aim, Rocket: Rockets } = frame.components;
    const { players, rockets } = this;
    this.players = new Map();
    this.rockets = new Map();
    for (let row = 0; row < frame.count; row++) {
      const id = frame.ids[row];
      let body;
      if (Stance.has[row]) {
        body = players.get(id) ?? new Player();
        body.seat = Stance.Seat[row];
        body.grounded = Boolean(Stance.Grounded[row]);
        body.firing = Boolean(Stance.Firing[row]);
        body.yaw = Aim.Yaw[row];
        body.pitch = Aim.Pitch[row];
        this.players.set(id, body);
      } else if (Rockets.has[row]) {
        // The server's rocket takes over from the one that was predicted, smoke and all.
        const known = rockets.has(id) ? id : frame.origins[row];
        body = rockets.get(known) ?? new Rocket();
        rockets.delete(known);
        this.rockets.set(id, body);
      } else continue;
      read(body.position, Pos, row);
      read(body.velocity, Vel, row);
    }
    this.spent = [...rockets.values()];
    this.#updateSelf(frame);
  }

  /** @param {Frame} frame */
  #updateSelf(frame) {
    const { Pos, Health, Weapons, Ghost } = frame.components;
    const mine = frame.row(frame.me);
    const viewpoint = mine >= 0 ? mine : frame.row(frame.viewpoint);
    this.seat = frame.seat;
    this.me = this.players.get(frame.me);
    if (viewpoint < 0) return;
    read(this.eye, Pos, viewpoint).z += EYES;
    if (this.me) {
      const ticksLeft = Number(Weapons.RocketReady[mine]) - frame.tick;
      this.health = Health.HP[mine];
      this.reload = MathUtils.clamp(1 - ticksLeft / ROCKET_RELOAD_TICKS, 0, 1);
      this.secondsToRespawn = undefined;
    } else if (Ghost.has[viewpoint]) {
      this.health = 0;
      this.secondsToRespawn = Math.max(0, Number(Ghost.RespawnAt[viewpoint]) - frame.tick) / TICKS_PER_SECOND;
    }
  }

  /**
   * Returns the yaw at which one would face a point.
   * @param {Vector3} point
   */
  bearing(point) {
    return Math.atan2(point.y - this.eye.y, point.x - this.eye.x);
  }

  /** Every player but one's own. */
  *others() {
    for (const player of this.players.values()) if (player !== this.me) yield player;
  }

  /**
   * Returns a seat's player, if it is alive and in view.
   * @param {number} seat
   */
  playerOf(seat) {
    return [...this.players.values()].find((player) => player.seat === seat);
  }
}
