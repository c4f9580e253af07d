import { Box3, Ray, Vector3 } from "./third_party/three.js";

const ray = new Ray();
const point = new Vector3();
const DOWN = new Vector3(0, 0, -1);

/** The map's boxes, for drawing. */
export class Walls {
  /** @param {import("./rules.js").MapAsset} map */
  constructor(map) {
    const vector = (/** @type {import("./rules.js").Vec3} */ v) => new Vector3(v.X, v.Y, v.Z);
    const boxes = map.Walls.map(({ Min, Max }) => new Box3(vector(Min), vector(Max)));
    this.all = boxes;
    /** The height of the roof's underside. */
    this.roof = Math.max(...boxes.map((box) => box.min.z));
    /** How far the floor reaches from the middle. */
    this.halfWidth = Math.max(...boxes.filter((box) => box.max.z <= 0).map((box) => box.max.x));
    /** All but the floor and the roof, lowest first. */
    this.standing = boxes
      .filter((box) => box.max.z > 0 && box.min.z < this.roof)
      .sort((a, b) => a.max.z - b.max.z);
  }

  /**
   * Returns how far a ray goes before it meets a wall, and at most `length`.
   * @param {Vector3} origin
   * @param {Vector3} direction
   * @param {number} length
   */
  cast(origin, direction, length) {
    ray.set(origin, direction);
    let nearest = length;
    for (const box of this.all) {
      if (ray.intersectBox(box, point)) nearest = Math.min(nearest, point.distanceTo(origin));
    }
    return nearest;
  }

  /**
   * Returns the height of the ground below a point.
   * @param {Vector3} position
   */
  ground(position) {
    return position.z - this.cast(position, DOWN, position.z);
  }
}
