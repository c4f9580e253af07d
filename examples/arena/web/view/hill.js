// The capture point: a beacon that shows over the walls, a ring that marks its reach, and the progress of a capture.

import { byId, fill } from "../dom.js";
import { toast } from "../hud/feed.js";
import { GOLD } from "../palette.js";
import { HILL_RADIUS } from "../rules.js";
import * as THREE from "../third_party/three.js";

/** @param {import("../play.js").Match} match */
export function createHill({ game, world, roster, stage }) {
  const veil = new THREE.MeshBasicMaterial({
    color: GOLD,
    transparent: true,
    opacity: 0.22,
    depthWrite: false,
  });
  const glow = new THREE.MeshBasicMaterial({ color: GOLD });
  const beam = new THREE.Mesh(
    new THREE.CylinderGeometry(0.35, 0.35, 120, 12, 1, true).rotateX(Math.PI / 2),
    veil,
  );
  const ring = new THREE.Mesh(new THREE.RingGeometry(HILL_RADIUS - 0.18, HILL_RADIUS, 64), glow);
  const gem = new THREE.Mesh(
    new THREE.OctahedronGeometry(1).scale(1, 1, 1.5),
    new THREE.MeshLambertMaterial({ color: GOLD, emissive: "#ff8a00", emissiveIntensity: 0.55 }),
  );
  const halo = new THREE.Mesh(new THREE.TorusGeometry(2, 0.05, 6, 48).rotateX(0.35), glow);
  beam.position.z = 68;
  ring.position.z = 1.02;
  gem.add(halo);
  stage.scene.add(beam, ring, gem);

  let progress = 0;
  let holder = 0;
  // Only those on the hill are sent this replica.
  game.listen("capture", (/** @type {import("../rules.js").Capture | undefined} */ capture) => {
    const player = world.players.get(capture?.Holder ?? 0);
    const mine = player !== undefined && player === world.me;
    byId("capture").hidden = !capture?.Holder;
    if (capture && mine && capture.Holder === holder && capture.Progress < progress - 0.5)
      toast("Hill captured");
    progress = capture?.Progress ?? 0;
    holder = capture?.Holder ?? 0;
    fill("captured", progress);
    byId("holder").replaceChildren(
      ...(mine ? ["You hold the hill"] : [player ? roster.label(player.seat) : "Someone", " holds the hill"]),
    );
  });

  return (/** @type {number} */ seconds) => {
    gem.rotation.z += seconds * (0.8 + 6 * progress);
    gem.position.z = 8 + 0.25 * Math.sin(performance.now() / 700);
  };
}
