import * as THREE from "../third_party/three.js";

/** Many copies of one shape in one draw call, listed afresh each frame. Those past its capacity are left out. */
export class Batch {
  #count = 0;

  /**
   * @param {THREE.Object3D} scene
   * @param {THREE.BufferGeometry} geometry
   * @param {THREE.Material} material
   * @param {number} capacity
   */
  constructor(scene, geometry, material, capacity) {
    this.mesh = new THREE.InstancedMesh(geometry, material, capacity);
    this.colors = new THREE.InstancedBufferAttribute(new Float32Array(3 * capacity), 3);
    Object.assign(this.mesh, { instanceColor: this.colors, count: 0, frustumCulled: false });
    scene.add(this.mesh);
  }

  /**
   * @param {THREE.Matrix4} matrix
   * @param {THREE.Color} color
   */
  add(matrix, color) {
    if (this.#count === this.colors.count) return;
    this.mesh.setMatrixAt(this.#count, matrix);
    this.mesh.setColorAt(this.#count++, color);
  }

  /** Shows what was added since the last call. */
  flush() {
    this.mesh.count = this.#count;
    this.mesh.visible = this.#count > 0;
    for (const attribute of [this.mesh.instanceMatrix, this.colors]) {
      attribute.clearUpdateRanges();
      attribute.addUpdateRange(0, this.#count * attribute.itemSize);
      attribute.needsUpdate = true;
    }
    this.#count = 0;
  }
}

/** Makes a cube of side 1 with bevelled edges, which catch the light. */
export function bevelledCube() {
  const [half, bevel] = [0.38, 0.12];
  const face = new THREE.Shape()
    .moveTo(-half, -half)
    .lineTo(half, -half)
    .lineTo(half, half)
    .lineTo(-half, half);
  return new THREE.ExtrudeGeometry(face, {
    depth: 2 * half,
    bevelSize: bevel,
    bevelThickness: bevel,
    bevelSegments: 1,
  }).center();
}
