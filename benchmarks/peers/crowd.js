// The crowd as a Colyseus state. The peer gets plain int16 fields, which are its cheapest at this
// precision and let it skip values that stay within a step, and a buffer that never grows.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Encoder, StateView, schema, t } from "@colyseus/schema";

export const PLAYERS = 100;
/** The type of the message that holds an input. */
export const INPUT = 0;

const FIELDS = 5;
const STEPS_PER_METRE = 64;
const STEPS_PER_TURN = 1024;

// All the views of a pass share one buffer, at up to 32 bytes an update.
Encoder.BUFFER_SIZE += 32 * PLAYERS * PLAYERS;

const Body = schema({ x: t.int16(), y: t.int16(), z: t.int16(), yaw: t.int16(), pitch: t.int16() }, "Body");

/** @typedef {{x: number, y: number, z: number, yaw: number, pitch: number}} Pose */

// "| 0" turns -0 into 0, so that V8 keeps every value as a small integer.
/** @param {number} metres */
const position = (metres) => Math.max(-32768, Math.min(32767, Math.round(metres * STEPS_PER_METRE))) | 0;

/** @param {number} radians */
const angle = (radians) => Math.round(radians * (STEPS_PER_TURN / (2 * Math.PI))) & (STEPS_PER_TURN - 1);

/** @param {InstanceType<typeof Body>[]} bodies */
export function viewOf(bodies) {
  const view = new StateView();
  for (const body of bodies) view.add(body);
  return view;
}

/**
 * @param {string} mode "views" for a view per client, or "broadcast"
 * @param {string} path of little-endian float32s: x, y, z, yaw and pitch for each entity of each frame
 */
export function loadCrowd(mode, path) {
  assert(["views", "broadcast"].includes(mode) && path, "the arguments start with: views|broadcast POSES");
  const poses = new Float32Array(Uint8Array.from(readFileSync(path)).buffer);
  const frames = poses.length / FIELDS / PLAYERS;
  assert(Number.isInteger(frames) && frames > 0, `${path} is not whole frames of ${PLAYERS} poses`);
  const Crowd = schema({ bodies: mode === "views" ? t.map(Body).view() : t.map(Body) }, "Crowd");

  /** @param {InstanceType<typeof Crowd>} state */
  function populate(state) {
    const bodies = Array.from({ length: PLAYERS }, () => new Body());
    for (const [id, body] of bodies.entries()) state.bodies.set(String(id), body);
    return bodies;
  }

  /**
   * Quantizes a frame into bodies, whose setters record what changed.
   * @param {Pose[]} bodies
   * @param {number} frame
   */
  function setFields(bodies, frame) {
    let at = (frame % frames) * PLAYERS * FIELDS;
    for (const body of bodies) {
      body.x = position(poses[at++]);
      body.y = position(poses[at++]);
      body.z = position(poses[at++]);
      body.yaw = angle(poses[at++]);
      body.pitch = angle(poses[at++]);
    }
  }

  return { Crowd, frames, populate, setFields };
}
