// Serves the crowd from a Colyseus room, on a free loopback port.
//
//   node server.js views|broadcast POSES
//
// The peer gets every fair advantage: no TLS and no compression; inputs as four raw bytes, which
// are kept and not decoded; and one timer for both ticks and patches.

import { createServer } from "node:http";
import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { INPUT, loadCrowd, PLAYERS, viewOf } from "./crowd.js";

const TICK_RATE = 60;
const TICKS_PER_FRAME = 3;

const [mode, path] = process.argv.slice(2);
const { Crowd, populate, setFields } = loadCrowd(mode, path);

class CrowdRoom extends Room {
  maxClients = PLAYERS;
  state = new Crowd();
  bodies = populate(this.state);

  onCreate() {
    this.onMessageBytes(INPUT, (client, input) => {
      client.userData = input;
    });
    this.setFixedTimestep(({ tick }) => {
      if (tick % TICKS_PER_FRAME !== 0) return;
      setFields(this.bodies, tick / TICKS_PER_FRAME);
      this.broadcastPatch();
    }, TICK_RATE);
    this.patchRate = null;
  }

  /** @param {import("@colyseus/core").Client} client */
  onJoin(client) {
    if (mode === "views") client.view = viewOf(this.bodies);
  }
}

const http = createServer();
const server = new Server({ transport: new WebSocketTransport({ server: http }), greet: false });
server.define("crowd", CrowdRoom);
await server.listen(0, "127.0.0.1");
const { port } = /** @type {import("node:net").AddressInfo} */ (http.address());
console.error(`serving http=http://127.0.0.1:${port}`);
