// Tracers, rockets, smoke, sparks and debris. Everything shrinks away, so nothing needs sorting or blending.

import { SPLASH_RADIUS } from "../rules.js";
import * as THREE from "../third_party/three.js";
import { Batch } from "./batch.js";

const MAX_PARTICLES = 3000;
const MAX_STREAKS = 256;
const TRACER_SECONDS = 0.22;
const PUFF_METRES = 0.4;

const [WHITE, YELLOW, ORANGE, RED, SMOKE, SOOT] = [
  "#fff",
  "#ffe27a",
  "#ff7a1a",
  "#ff3b4e",
  "#d5d8e0",
  "#4a4650",
].map((color) => new THREE.Color(color));

/**
 * @typedef {object} Kind
 * @property {THREE.Color[]} colors which it passes through as it ages
 * @property {number} size in metres, at most
 * @property {number} speed in metres a second, at most
 * @property {number} seconds at most
 * @property {number} lift its acceleration upwards
 */
/** @type {Record<string, Kind>} */
const KINDS = {
  spark: { colors: [WHITE, YELLOW, ORANGE], size: 0.05, speed: 6, seconds: 0.4, lift: -14 },
  wound: { colors: [WHITE, RED, RED], size: 0.09, speed: 6, seconds: 0.4, lift: -10 },
  puff: {
    colors: [YELLOW, ORANGE, SMOKE, SMOKE, SMOKE, SMOKE],
    size: 0.17,
    speed: 0.5,
    seconds: 0.9,
    lift: 1,
  },
  fire: {
    colors: [YELLOW, ORANGE, ORANGE, SOOT],
    size: 0.85,
    speed: 2.2 * SPLASH_RADIUS,
    seconds: 0.65,
    lift: 5,
  },
  ember: { colors: [YELLOW, ORANGE], size: 0.09, speed: 20, seconds: 0.9, lift: -16 },
  scrap: { colors: [], size: 0.19, speed: 7, seconds: 1, lift: -14 },
};

const pose = new THREE.Object3D();
const tint = new THREE.Color();

export class Effects {
  /** @type {(Kind & {position: THREE.Vector3, velocity: THREE.Vector3, age: number})[]} */
  #particles = [];
  /** @type {{from: THREE.Vector3, to: THREE.Vector3, color: THREE.Color, age: number}[]} */
  #tracers = [];
  #glare = new THREE.PointLight("#ff9440", 0, 5 * SPLASH_RADIUS);
  #blobs;
  #streaks;

  /** @param {THREE.Scene} scene */
  constructor(scene) {
    const faceted = new THREE.IcosahedronGeometry(1);
    const { normal } = faceted.attributes;
    const shades = Array.from(
      { length: 3 * normal.count },
      (_, i) => 0.82 + 0.25 * normal.getZ(Math.floor(i / 3)),
    );
    faceted.setAttribute("color", new THREE.Float32BufferAttribute(shades, 3));
    this.#blobs = new Batch(
      scene,
      faceted,
      new THREE.MeshBasicMaterial({ vertexColors: true }),
      MAX_PARTICLES,
    );
    const rod = new THREE.CylinderGeometry(1, 1, 1, 6).rotateX(Math.PI / 2).translate(0, 0, 0.5);
    this.#streaks = new Batch(scene, rod, new THREE.MeshBasicMaterial({ toneMapped: false }), MAX_STREAKS);
    scene.add(this.#glare);
  }

  /**
   * @param {THREE.Vector3} from
   * @param {THREE.Vector3} to
   */
  tracer(from, to, color = YELLOW) {
    if (this.#tracers.length < MAX_STREAKS) this.#tracers.push({ from, to, color, age: 0 });
  }

  /**
   * @param {THREE.Vector3} at
   * @param {boolean} onPlayer
   */
  sparks(at, onPlayer) {
    this.#burst(at, 8, onPlayer ? KINDS.wound : KINDS.spark);
  }

  /** @param {THREE.Vector3} at */
  explosion(at) {
    this.#burst(at, 26, KINDS.fire);
    this.#burst(at, 24, KINDS.ember);
    this.#glare.position.copy(at).z += 1;
    this.#glare.intensity = 70;
  }

  /**
   * @param {THREE.Vector3} at
   * @param {THREE.Color} color
   */
  shatter(at, color) {
    this.#burst(at, 20, { ...KINDS.scrap, colors: [color, color] });
    this.#burst(at, 10, { ...KINDS.scrap, colors: [WHITE, SOOT] });
  }

  /**
   * Draws a rocket for one frame, and lays its smoke. One's own is left out until it clears the eye.
   * @param {import("../world.js").Rocket} rocket
   * @param {THREE.Vector3} eye
   */
  rocket(rocket, eye) {
    const { position, velocity } = rocket;
    if (position.distanceTo(eye) < 2) return;
    const along = (/** @type {number} */ metres) => velocity.clone().setLength(metres).add(position);
    this.#streak(along(-0.5), position, 0.1, SOOT);
    this.#streak(position, along(0.12), 0.07, RED);
    this.#streak(along(-1), along(-0.5), 0.13, YELLOW);
    rocket.trail ??= position.clone();
    for (let gap = rocket.trail.distanceTo(position); gap > 2 * PUFF_METRES; gap -= PUFF_METRES) {
      this.#burst(rocket.trail.lerp(position, PUFF_METRES / gap), 1, KINDS.puff);
    }
  }

  /** @param {number} seconds */
  draw(seconds) {
    this.#tracers = this.#tracers.filter((tracer) => tracer.age < 1);
    for (const tracer of this.#tracers) {
      const { from, to, color, age } = tracer;
      this.#streak(from.clone().lerp(to, age ** 3), to, 0.022 * (1 - age), color);
      tracer.age += seconds / TRACER_SECONDS;
    }

    this.#particles = this.#particles.filter((particle) => particle.age < 1);
    pose.quaternion.identity();
    for (const particle of this.#particles) {
      const { position, velocity, colors, age } = particle;
      velocity.multiplyScalar(Math.exp(-3 * seconds)).z += particle.lift * seconds;
      pose.position.copy(position.addScaledVector(velocity, seconds));
      pose.scale.setScalar(particle.size * Math.min(0.5 + 4 * age, 1) * (1 - age ** 2));
      pose.updateMatrix();
      const stage = age * (colors.length - 1);
      this.#blobs.add(
        pose.matrix,
        tint.lerpColors(colors[Math.floor(stage)], colors[Math.ceil(stage)], stage % 1),
      );
      particle.age += seconds / particle.seconds;
    }

    this.#glare.intensity *= Math.exp(-9 * seconds);
    this.#blobs.flush();
    this.#streaks.flush();
  }

  /**
   * @param {THREE.Vector3} at
   * @param {number} count
   * @param {Kind} kind
   */
  #burst(at, count, kind) {
    const some = (/** @type {number} */ most) => most * THREE.MathUtils.randFloat(0.5, 1);
    for (let i = 0; i < count && this.#particles.length < MAX_PARTICLES; i++) {
      const velocity = new THREE.Vector3().randomDirection().multiplyScalar(some(kind.speed));
      this.#particles.push({
        ...kind,
        size: some(kind.size),
        seconds: some(kind.seconds),
        position: at.clone(),
        velocity,
        age: 0,
      });
    }
  }

  /**
   * @param {THREE.Vector3} from
   * @param {THREE.Vector3} to
   * @param {number} radius
   * @param {THREE.Color} color
   */
  #streak(from, to, radius, color) {
    pose.position.copy(from);
    pose.lookAt(to);
    pose.scale.set(radius, radius, from.distanceTo(to));
    pose.updateMatrix();
    this.#streaks.add(pose.matrix, color);
  }
}
