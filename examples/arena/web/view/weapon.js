// The gun in the player's hand. It points along -z, as the camera does.

import { GOLD } from "../palette.js";
import { RUN_SPEED } from "../rules.js";
import * as THREE from "../third_party/three.js";
import { bevelledCube } from "./batch.js";
import { spotTexture } from "./textures.js";

/** So small and so near, it fits inside the player's own box and never pokes into a wall. */
const SCALE = 0.2;

export class Weapon {
  #gun = new THREE.Group();
  #flash = new THREE.Sprite(
    new THREE.SpriteMaterial({ map: spotTexture(), color: "#ffd27a", depthWrite: false }),
  );
  #charge = new THREE.MeshBasicMaterial();
  #match;
  #recoil = 0;
  #stride = 0;
  #lift = 0;

  /** @param {import("../play.js").Match} match */
  constructor(match) {
    this.#match = match;
    const metal = (/** @type {string} */ color) =>
      new THREE.MeshPhongMaterial({ color, shininess: 50, specular: "#444" });
    const [dark, pale, gold] = ["#454d63", "#dfe4ec", "#f2a81d"].map(metal);
    const light = new THREE.MeshBasicMaterial({ color: "#6fe9ff" });
    const cube = bevelledCube();
    const tube = new THREE.CylinderGeometry(0.5, 0.5, 1, 12).rotateX(Math.PI / 2);

    /** @type {[THREE.BufferGeometry, THREE.Material, number[], number[]][]} shape, material, size, centre */
    const parts = [
      [cube, dark, [0.11, 0.15, 0.62], [0, 0, 0]],
      [cube, pale, [0.08, 0.13, 0.5], [0, -0.02, 0.5]],
      [cube, gold, [0.13, 0.14, 0.5], [0.04, -0.2, 0.45]],
      [cube, pale, [0.135, 0.1, 0.42], [0, 0.035, -0.2]],
      [cube, gold, [0.125, 0.08, 0.16], [0, 0.05, 0.12]],
      [cube, dark, [0.04, 0.03, 0.36], [0, 0.095, -0.16]],
      [cube, light, [0.014, 0.03, 0.02], [0, 0.12, -0.3]],
      [cube, light, [0.14, 0.014, 0.26], [0, 0.035, -0.2]],
      [tube, dark, [0.045, 0.045, 0.3], [0, 0.035, -0.52]],
      [tube, gold, [0.066, 0.066, 0.07], [0, 0.035, -0.66]],
      [tube, dark, [0.115, 0.115, 0.4], [0, -0.075, -0.3]],
      [tube, this.#charge, [0.124, 0.124, 0.025], [0, -0.075, -0.44]],
      [tube, this.#charge, [0.124, 0.124, 0.025], [0, -0.075, -0.38]],
      [cube, dark, [0.08, 0.24, 0.1], [0, -0.16, 0.14]],
      [cube, pale, [0.14, 0.13, 0.17], [0.005, -0.15, 0.15]],
      [cube, pale, [0.16, 0.1, 0.17], [-0.015, -0.135, -0.2]],
      [cube, gold, [0.12, 0.6, 0.13], [-0.03, -0.46, -0.18]],
    ];
    for (const [shape, material, size, centre] of parts) {
      const mesh = new THREE.Mesh(shape, material);
      mesh.scale.fromArray(size);
      mesh.position.fromArray(centre);
      this.#gun.add(mesh);
    }
    this.#flash.position.set(0, 0.035, -0.78);
    this.#gun.add(this.#flash).scale.setScalar(SCALE);
    match.stage.camera.add(this.#gun);
  }

  /** @param {number} force 1 for a rifle shot */
  kick(force) {
    this.#recoil = force;
  }

  /** Returns a point in the hall that is seen at the muzzle, for a tracer to start from. */
  muzzle() {
    const { position } = this.#match.stage.camera;
    return this.#flash.getWorldPosition(new THREE.Vector3()).sub(position).multiplyScalar(4).add(position);
  }

  /** @param {number} seconds */
  draw(seconds) {
    const { me, reload } = this.#match.world;
    this.#gun.visible = me !== undefined;
    if (!me) return;
    const pace = me.grounded ? Math.hypot(me.velocity.x, me.velocity.y) / RUN_SPEED : 0;
    this.#stride += 6 * pace * seconds;
    this.#lift = THREE.MathUtils.damp(this.#lift, -0.004 * me.velocity.z, 10, seconds);
    const [sway, bob] = [0.014 * Math.sin(this.#stride), 0.009 * Math.cos(2 * this.#stride)];
    this.#gun.position
      .set(0.4 + sway, -0.36 + bob + this.#lift, -0.92 + 0.06 * this.#recoil)
      .multiplyScalar(SCALE);
    this.#gun.rotation.set(0.03 + 0.06 * this.#recoil, 0.07, 0);
    this.#flash.visible = this.#recoil > 0.45;
    this.#flash.scale.setScalar(0.42 * this.#recoil);
    this.#charge.color.set(reload < 1 ? "#4a3520" : GOLD);
    this.#recoil = THREE.MathUtils.damp(this.#recoil, 0, 14, seconds);
  }
}
