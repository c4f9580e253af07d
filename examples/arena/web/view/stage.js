// The renderer, the camera and the light.

import * as THREE from "../third_party/three.js";
import { direction } from "../world.js";

THREE.Object3D.DEFAULT_UP.set(0, 0, 1);

const HAZE = "#c9d6ea";

export class Stage {
  scene = new THREE.Scene();
  camera = new THREE.PerspectiveCamera(70, 1, 0.06, 400);
  #tremor = 0;
  /** How far the view has sunk since a death, from 0 to 1. */
  #fallen = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {boolean} detailed
   */
  constructor(canvas, detailed) {
    const renderer = new THREE.WebGLRenderer({
      canvas,
      antialias: detailed,
      powerPreference: "high-performance",
    });
    renderer.toneMapping = THREE.NeutralToneMapping;
    // Only the hall casts shadows, so they are drawn once.
    Object.assign(renderer.shadowMap, { enabled: detailed, autoUpdate: false, needsUpdate: true });
    this.renderer = renderer;

    this.scene.fog = new THREE.Fog(HAZE, 25, 230);
    this.scene.add(this.camera, sky(), sun(detailed), new THREE.HemisphereLight("#d3e2ff", "#d6c0aa", 2.25));
    const bounce = new THREE.DirectionalLight("#9db8ff", 0.55);
    bounce.position.set(-1, 0.3, 0.2);
    this.scene.add(bounce);

    const resize = () => {
      renderer.setPixelRatio(detailed ? Math.min(devicePixelRatio, 2) : 0.6 * Math.min(devicePixelRatio, 1));
      renderer.setSize(innerWidth, innerHeight, false);
      this.camera.aspect = innerWidth / innerHeight;
      this.camera.updateProjectionMatrix();
    };
    addEventListener("resize", resize);
    resize();
  }

  /** @param {number} force from 0 to 1 */
  shake(force) {
    if (!matchMedia("(prefers-reduced-motion)").matches) this.#tremor = Math.max(this.#tremor, force);
  }

  /**
   * Puts the camera at the player's eyes. Shaking only rolls it, which leaves the crosshair true.
   * @param {import("../world.js").World} world
   * @param {import("../controls.js").Aim} aim
   * @param {number} seconds
   */
  follow(world, aim, seconds) {
    const { camera } = this;
    this.#fallen = world.me ? 0 : THREE.MathUtils.damp(this.#fallen, 1, 5, seconds);
    this.#tremor = THREE.MathUtils.damp(this.#tremor, 0, 8, seconds);
    camera.position.copy(world.eye).z -= this.#fallen;
    camera.lookAt(direction(aim).add(camera.position));
    camera.rotateZ(0.35 * this.#fallen + 0.05 * this.#tremor * Math.sin(performance.now() / 18));
  }

  render() {
    this.renderer.render(this.scene, this.camera);
  }
}

/** @param {boolean} detailed */
function sun(detailed) {
  const light = new THREE.DirectionalLight("#ffdfae", detailed ? 2.7 : 1.3);
  light.position.set(44, -30, 74);
  light.castShadow = true;
  light.shadow.mapSize.setScalar(4096);
  light.shadow.normalBias = 0.06;
  light.shadow.radius = 2;
  Object.assign(light.shadow.camera, { left: -72, right: 72, top: 72, bottom: -72, near: 20, far: 170 });
  return light;
}

function sky() {
  const dome = new THREE.IcosahedronGeometry(300, 4);
  const { position } = dome.attributes;
  const [low, high] = [new THREE.Color("#ffe6c8"), new THREE.Color("#3f83e0")];
  const colors = Array.from({ length: position.count }, (_, i) =>
    low
      .clone()
      .lerp(high, THREE.MathUtils.smoothstep(position.getZ(i), -60, 200))
      .toArray(),
  );
  dome.setAttribute("color", new THREE.Float32BufferAttribute(colors.flat(), 3));
  return new THREE.Mesh(
    dome,
    new THREE.MeshBasicMaterial({ vertexColors: true, side: THREE.BackSide, fog: false }),
  );
}
