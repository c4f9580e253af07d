import { blink, byId, fill, write } from "../dom.js";
import { FULL_HEALTH } from "../rules.js";

/** @param {import("../world.js").World} world */
export function drawVitals({ health, reload, secondsToRespawn }) {
  write("health", health);
  fill("health-bar", health / FULL_HEALTH);
  fill("reload", reload);
  byId("death").hidden = secondsToRespawn === undefined;
  if (secondsToRespawn !== undefined) write("respawn", `Back in ${secondsToRespawn.toFixed(1)} s`);
}

/** @param {number | undefined} turn how far to the left the attacker is, in radians, if known */
export function showWound(turn) {
  blink("wound", 450);
  if (turn === undefined) return;
  byId("bearing").style.rotate = `${-turn}rad`;
  blink("bearing", 900);
}
