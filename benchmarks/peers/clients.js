// Plays the crowd with Colyseus's own client, until standard input ends.
//
//   node clients.js views|broadcast POSES URL
//
// It prints a line once all have joined, and fails unless every client got 20 patches a second and
// ends on a true frame. All inputs leave in one burst, which spares the server many wake-ups.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { Client } from "@colyseus/sdk";
import { INPUT, loadCrowd, PLAYERS } from "./crowd.js";

const INPUT_RATE = 30;
const FRAME_RATE = 20;

const [mode, path, url] = process.argv.slice(2);
const { Crowd, frames, populate, setFields } = loadCrowd(mode, path);

const sdk = new Client(url);
/** @type {{room: import("@colyseus/sdk").Room, patches: number}[]} */
const clients = [];
while (clients.length < PLAYERS) clients.push({ room: await sdk.joinOrCreate("crowd"), patches: 0 });
assert.equal(new Set(clients.map(({ room }) => room.roomId)).size, 1, "the clients are in different rooms");
for (const client of clients) client.room.onStateChange(() => client.patches++);

const start = performance.now();
const seconds = () => (performance.now() - start) / 1000;
let inputs = 0;
setInterval(() => {
  for (; inputs < seconds() * INPUT_RATE; inputs++) {
    for (const { room } of clients) room.sendBytes(INPUT, Uint8Array.of(1, 0, inputs, inputs >> 8));
  }
}, 4);
console.log("joined");
await text(process.stdin);

const due = seconds() * FRAME_RATE;
const truth = new Crowd();
const bodies = populate(truth);
const unmatched = new Set();
for (const { room, patches } of clients) {
  assert(patches > 0.95 * due - 1, `a client got ${patches} patches of ${Math.round(due)}`);
  unmatched.add(JSON.stringify(room.state));
}
for (let frame = 0; frame < frames && unmatched.size > 0; frame++) {
  setFields(bodies, frame);
  unmatched.delete(JSON.stringify(truth));
}
assert.equal(unmatched.size, 0, "a client's state is no frame of the crowd");
process.exit(0);
