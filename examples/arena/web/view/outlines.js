import { typed } from "../dom.js";
import { BODY } from "../rules.js";
import * as THREE from "../third_party/three.js";
import { read } from "../world.js";
import { Batch } from "./batch.js";

const MINE = new THREE.Color("#ffc23c");
const THEIRS = new THREE.Color("#19ff9c");

/**
 * Draws a box where the server last said that each player is, while the switch for it is on.
 * @param {import("../play.js").Match} match
 */
export function createOutlines({ game, stage }) {
  const wanted = typed("outlines", HTMLInputElement);
  const shape = new THREE.BoxGeometry(2 * BODY.x, 2 * BODY.y, 2 * BODY.z);
  const boxes = [{ wireframe: true }, { transparent: true, opacity: 0.2, depthWrite: false }].map(
    (look) => new Batch(stage.scene, shape, new THREE.MeshBasicMaterial(look), 512),
  );
  const [matrix, position] = [new THREE.Matrix4(), new THREE.Vector3()];

  return () => {
    const latest = wanted.checked ? game.latest() : undefined;
    for (let row = 0; latest && row < latest.count; row++) {
      if (!latest.components.Stance.has[row]) continue;
      const mine = latest.ids[row] === latest.me;
      // One's own is only a footprint, since the camera would be inside it.
      read(position, latest.components.Pos, row).z -= mine ? 0.9 * BODY.z : 0;
      matrix.makeScale(1, 1, mine ? 0.08 : 1).setPosition(position);
      for (const batch of boxes) batch.add(matrix, mine ? MINE : THEIRS);
    }
    for (const batch of boxes) batch.flush();
  };
}
