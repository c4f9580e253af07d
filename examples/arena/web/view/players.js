// Other players: jointed robots, all of them in three draw calls. A robot faces +x, with +y to its left.

import { armourOf } from "../palette.js";
import { BODY, RUN_SPEED } from "../rules.js";
import * as THREE from "../third_party/three.js";
import { Batch, bevelledCube } from "./batch.js";
import { spotTexture } from "./textures.js";

const MAX_PLAYERS = 512;
const RADIANS_PER_METRE = 2;

const armour = new THREE.Color();
const DARK = new THREE.Color("#394055");
const PALE = new THREE.Color("#eef1f6");
const VISOR = new THREE.Color("#8ff4ff");
const FIRE = new THREE.Color("#ffe08a");

/**
 * A box on a joint.
 * @param {THREE.Color} color
 * @param {[number, number, number]} size
 * @param {[number, number, number]} centre
 */
const part = (color, size, centre) => ({
  color,
  matrix: new THREE.Matrix4().makeScale(...size).setPosition(...centre),
});

const TORSO = [
  part(DARK, [0.26, 0.36, 0.3], [0, 0, 0.02]),
  part(armour, [0.38, 0.52, 0.44], [0.01, 0, 0.32]),
  part(PALE, [0.18, 0.36, 0.38], [-0.24, 0, 0.34]),
];
const HEAD = [
  part(PALE, [0.34, 0.33, 0.31], [0.01, 0, 0.16]),
  part(DARK, [0.14, 0.3, 0.17], [0.125, 0, 0.16]),
];
const EYE = part(VISOR, [0.06, 0.24, 0.07], [0.18, 0, 0.17]);
const ARMS = [
  part(armour, [0.26, 0.2, 0.22], [0, 0.34, 0.03]),
  part(armour, [0.26, 0.2, 0.22], [0, -0.34, 0.03]),
  part(DARK, [0.42, 0.13, 0.14], [0.17, 0.27, -0.13]),
  part(DARK, [0.34, 0.13, 0.14], [0.1, -0.31, -0.14]),
  part(PALE, [0.14, 0.44, 0.13], [0.38, 0.08, -0.15]),
  part(DARK, [0.72, 0.11, 0.16], [0.48, -0.16, -0.07]),
];
const FLASH = part(FIRE, [0.24, 0.16, 0.16], [0.96, -0.16, -0.07]);
const THIGH = [part(armour, [0.22, 0.2, 0.42], [0, 0, -0.2])];
const SHIN = [
  part(DARK, [0.17, 0.16, 0.38], [0, 0, -0.18]),
  part(PALE, [0.32, 0.19, 0.13], [0.05, 0, -0.38]),
];

const [hips, spine, limb, local, placed] = Array.from({ length: 5 }, () => new THREE.Matrix4());

/**
 * Places a joint on its parent, bent forwards and down by an angle.
 * @param {THREE.Matrix4} out
 * @param {THREE.Matrix4} parent
 * @param {number} y
 * @param {number} z
 * @param {number} bend
 */
const joint = (out, parent, y, z, bend) =>
  out.multiplyMatrices(parent, local.makeRotationY(bend).setPosition(0, y, z));

/** @param {import("../play.js").Match} match */
export function createPlayers({ world, walls, stage: { scene } }) {
  const cube = bevelledCube();
  const plates = new Batch(scene, cube, new THREE.MeshLambertMaterial(), 20 * MAX_PLAYERS);
  const lights = new Batch(scene, cube, new THREE.MeshBasicMaterial(), 2 * MAX_PLAYERS);
  const blot = new THREE.MeshBasicMaterial({
    map: spotTexture(),
    transparent: true,
    opacity: 0.75,
    depthWrite: false,
  });
  const shadows = new Batch(scene, new THREE.PlaneGeometry(1.5, 1.5), blot, MAX_PLAYERS);

  /**
   * @param {THREE.Matrix4} on
   * @param {ReturnType<typeof part>[]} parts
   */
  function attach(on, parts, batch = plates) {
    for (const { matrix, color } of parts) batch.add(placed.multiplyMatrices(on, matrix), color);
  }

  /**
   * @param {import("../world.js").Player} player
   * @param {number} seconds
   */
  function pose(player, seconds) {
    const { position, velocity, yaw, pitch, grounded, firing } = player;
    const speed = Math.hypot(velocity.x, velocity.y);
    const pace = Math.min(speed / RUN_SPEED, 1);
    // The legs turn part of the way towards where it is going, and run backwards if that is behind it.
    const course = Math.atan2(velocity.y, velocity.x) - yaw;
    const forwards = Math.cos(course) > -0.3 ? 1 : -1;
    const twist = pace * forwards * 0.9 * Math.sin(course);
    player.stride += forwards * speed * seconds * RADIANS_PER_METRE;
    const z = position.z + (grounded ? 0.05 * pace * Math.cos(2 * player.stride) : 0);
    armourOf(player.seat, armour);

    hips.makeRotationZ(yaw + twist).setPosition(position.x, position.y, z);
    for (const side of [1, -1]) {
      const swing = grounded ? 0.85 * pace * side * Math.sin(player.stride) : 0.45 * side - 0.4;
      const knee = grounded ? pace * (0.65 - 0.6 * side * Math.cos(player.stride)) : 1.1;
      attach(joint(limb, hips, 0.13 * side, -0.04, swing), THIGH);
      attach(joint(limb, limb, 0, -0.39, knee), SHIN);
    }

    const lean = 0.14 * pace * Math.cos(course);
    spine.makeRotationZ(yaw).setPosition(position.x, position.y, z);
    attach(joint(spine, spine, 0, 0, lean), TORSO);
    attach(joint(limb, spine, 0, 0.55, -0.7 * pitch - lean), HEAD);
    attach(limb, [EYE], lights);
    attach(joint(limb, spine, 0, 0.43, -pitch - lean - (firing ? 0.1 : 0)), ARMS);
    if (firing) attach(limb, [FLASH], lights);

    const ground = grounded ? position.z - BODY.z : walls.ground(position);
    shadows.add(placed.makeTranslation(position.x, position.y, ground + 0.03), DARK);
  }

  return (/** @type {number} */ seconds) => {
    for (const player of world.others()) pose(player, seconds);
    for (const batch of [plates, lights, shadows]) batch.flush();
  };
}
