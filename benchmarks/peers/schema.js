// Replicates the crowd with @colyseus/schema, and prints what a pass costs as JSON.
//
//   node schema.js views|broadcast POSES
//
// The peer has a warm JIT, and no framing, encryption or sockets.

import assert from "node:assert/strict";
import { Decoder, Encoder } from "@colyseus/schema";
import { loadCrowd, PLAYERS, viewOf } from "./crowd.js";

const WARM_UP_MS = 1000;

const [mode, path] = process.argv.slice(2);
const { Crowd, frames, populate, setFields } = loadCrowd(mode, path);

const state = new Crowd();
const encoder = new Encoder(state);
const bodies = populate(state);
const views = Array.from({ length: mode === "views" ? PLAYERS : 0 }, () => viewOf(bodies));

/**
 * Makes the encoder calls that a Colyseus room makes for one patch.
 * @param {Uint8Array[]} patches receives each client's patch
 */
function encode(patches) {
  const cursor = { offset: 0 };
  const shared = encoder.encode(cursor);
  const sharedOffset = cursor.offset;
  for (let client = 0; client < PLAYERS; client++) {
    patches[client] = views.length > 0 ? encoder.encodeView(views[client], sharedOffset, cursor) : shared;
  }
  encoder.discardChanges();
}

/** Replicates every frame, and keeps the last client's patches. */
function play() {
  /** @type {Uint8Array[]} */
  const patches = new Array(PLAYERS);
  const received = [];
  let [setMs, passMs, bytes] = [0, 0, 0];
  for (let frame = 0; frame < frames; frame++) {
    const start = performance.now();
    setFields(bodies, frame);
    setMs += performance.now() - start;
    encode(patches);
    passMs += performance.now() - start;

    for (const patch of patches) bytes += patch.length;
    received.push(Uint8Array.from(patches[PLAYERS - 1]));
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
  setFields(bodies, frame);
  assert(JSON.stringify(decoder.state) === JSON.stringify(state), `frame ${frame} decodes wrongly`);
}

console.log(
  JSON.stringify({
    replicate_us: (1000 * passMs) / frames,
    set_fields_us: (1000 * setMs) / frames,
    bytes_per_update: bytes / (frames * PLAYERS * PLAYERS),
  }),
);
