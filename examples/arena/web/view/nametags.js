import { pen } from "../dom.js";
import { inkOf } from "../palette.js";
import { BODY } from "../rules.js";
import * as THREE from "../third_party/three.js";

const RANGE_METRES = 26;
const [WIDTH, HEIGHT] = [384, 40];
/** A tag's height on screen, whatever its distance, as a share of the view's at 1 m. */
const SIZE = 0.036;

/**
 * Draws names over the players who are near. Walls hide them as they do the players.
 * @param {import("../play.js").Match} match
 */
export function createNameTags({ world, roster, stage: { scene } }) {
  /** @type {Map<number, THREE.Sprite>} */
  const tags = new Map();

  /** @param {number} seat */
  function tagOf(seat) {
    let tag = tags.get(seat);
    if (!tag) {
      tag = new THREE.Sprite(
        new THREE.SpriteMaterial({ sizeAttenuation: false, depthWrite: false, toneMapped: false }),
      );
      tag.scale.set((SIZE * WIDTH) / HEIGHT, SIZE, 1);
      tag.center.y = 0;
      tags.set(seat, tag);
      scene.add(tag);
    }
    if (tag.name !== roster.name(seat)) {
      tag.name = roster.name(seat);
      tag.material.map?.dispose();
      tag.material.map = lettering(tag.name, inkOf(seat));
    }
    return tag;
  }

  return () => {
    for (const tag of tags.values()) tag.visible = false;
    for (const { seat, position } of world.others()) {
      const distance = position.distanceTo(world.eye);
      if (distance > RANGE_METRES) continue;
      const tag = tagOf(seat);
      tag.visible = true;
      tag.material.opacity = Math.min(1, (RANGE_METRES - distance) / 4);
      tag.position.copy(position).z += BODY.z + 0.12;
    }
  };
}

/**
 * @param {string} text
 * @param {string} color
 */
function lettering(text, color) {
  const brush = pen(WIDTH, HEIGHT);
  brush.font = `bold 27px ${getComputedStyle(document.body).fontFamily}`;
  const width = Math.min(brush.measureText(text).width + 20, WIDTH);
  brush.fillStyle = "#0d121eb8";
  brush.roundRect((WIDTH - width) / 2, 0, width, HEIGHT, 10);
  brush.fill();
  Object.assign(brush, { fillStyle: color, textAlign: "center", textBaseline: "middle" });
  brush.fillText(text, WIDTH / 2, HEIGHT / 2 + 1, WIDTH - 20);
  return Object.assign(new THREE.CanvasTexture(brush.canvas), { colorSpace: THREE.SRGBColorSpace });
}
