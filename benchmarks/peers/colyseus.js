// Replicates the crowd with @colyseus/schema, and prints what a pass costs as JSON.
//
//   node colyseus.js views|broadcast PLAYERS < poses
//
// The input is little-endian float32s: x, y, z, yaw and pitch for each entity of each frame.
//
// The peer gets every fair advantage: plain int16 fields, which are its cheapest at this precision
// and let it skip values that stay within a step; a warm JIT; a buffer that never grows; and no
// framing, encryption or sockets.

import assert from "node:assert/strict";
import { arrayBuffer } from "node:stream/consumers";
import { Decoder, Encoder, StateView, schema, t } from "@colyseus/schema";

const FIELDS = 5;
const STEPS_PER_METRE = 64;
const STEPS_PER_TURN = 1024;
const WARM_UP_MS = 1000;

const [mode, count] = process.argv.slice(2);
const players = Number(count);
assert(["views", "broadcast"].includes(mode) && players > 0, "usage: colyseus.js views|broadcast PLAYERS");

const poses = new Float32Array(await arrayBuffer(process.stdin));
const frames = poses.length / FIELDS / players;
assert(Number.isInteger(frames) && frames > 0, `the input is not whole frames of ${players} poses`);

const Body = schema({ x: t.int16(), y: t.int16(), z: t.int16(), yaw: t.int16(), pitch: t.int16() }, "Body");
const Crowd = schema({ bodies: mode === "views" ? t.map(Body).view() : t.map(Body) }, "Crowd");

// All the views of a pass share one buffer, at up to 32 bytes an update.
Encoder.BUFFER_SIZE += 32 * players * players;

const state = new Crowd();
const encoder = new Encoder(state);
const bodies = Array.from({ length: players }, () => new Body());
for (const [id, body] of bodies.entries()) state.bodies.set(String(id), body);

const views = Array.from({ length: mode === "views" ? players : 0 }, () => {
  const view = new StateView();
  for (const body of bodies) view.add(body);
  return view;
});

// "| 0" turns -0 into 0, so that V8 keeps every value as a small integer.
/** @param {number} metres */
const position = (metres) => Math.max(-32768, Math.min(32767, Math.round(metres * STEPS_PER_METRE))) | 0;

/** @param {number} radians */
const angle = (radians) => Math.round(radians * (STEPS_PER_TURN / (2 * Math.PI))) & (STEPS_PER_TURN - 1);

/**
 * Quantizes a frame into the state, whose setters record what changed.
 * @param {number} frame
 */
function setFields(frame) {
  let at = frame * players * FIELDS;
  for (const body of bodies) {
    body.x = position(poses[at++]);
    body.y = position(poses[at++]);
    body.z = position(poses[at++]);
    body.yaw = angle(poses[at++]);
    body.pitch = angle(poses[at++]);
  }
}

/**
 * Makes the encoder calls that a Colyseus room makes for one patch.
 * @param {Uint8Array[]} patches receives each client's patch
 */
function encode(patches) {
  const cursor = { offset: 0 };
  const shared = encoder.encode(cursor);
  const sharedOffset = cursor.offset;
  for (let client = 0; client < players; client++) {
    patches[client] = views.length > 0 ? encoder.encodeView(views[client], sharedOffset, cursor) : shared;
  }
  encoder.discardChanges();
}

/** Replicates every frame, and keeps the last client's patches. */
function play() {
  /** @type {Uint8Array[]} */
  const patches = new Array(players);
  const received = [];
  let [setMs, passMs, bytes] = [0, 0, 0];
  for (let frame = 0; frame < frames; frame++) {
    const start = performance.now();
    setFields(frame);
    setMs += performance.now() - start;
    encode(patches);
    passMs += performance.now() - start;

    for (const patch of patches) bytes += patch.length;
    received.push(Uint8Array.from(patches[players - 1]));
  }
  return { setMs, passMs, bytes, received };
}

const joined = play().received;
for (const start = performance.now(); performance.now() - start < WARM_UP_MS; ) play();
const { setMs, passMs, bytes, received } = play();

// A figure counts only if the patches carry the crowd. Decoding comes last, to leave the JIT undisturbed.
const decoder = new Decoder(new Crowd());
for (const patch of joined) decoder.decode(patch);
for (const [frame, patch] of received.entries()) {
  decoder.decode(patch);
  setFields(frame);
  assert(JSON.stringify(decoder.state) === JSON.stringify(state), `frame ${frame} decodes wrongly`);
}

console.log(
  JSON.stringify({
    replicate_us: (1000 * passMs) / frames,
    set_fields_us: (1000 * setMs) / frames,
    bytes_per_update: bytes / (frames * players * players),
  }),
);
