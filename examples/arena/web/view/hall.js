// The hall, built from the same boxes that the server collides with.

import { GOLD, isOnHill, WINGS, wingOf } from "../palette.js";
import * as THREE from "../third_party/three.js";
import { blockTexture, contactShade, floorTexture, lampTexture, wallTexture } from "./textures.js";

const BEAM_SPACING = 12;
const TRIM = 0.09;

/**
 * @param {import("../walls.js").Walls} walls
 * @param {boolean} detailed
 */
export function buildHall(walls, detailed) {
  const { halfWidth: half, roof } = walls;
  const hall = new THREE.Group();

  /**
   * @param {THREE.Texture} map
   * @param {THREE.MeshLambertMaterialParameters} more
   */
  function surface(map, more = {}) {
    map.anisotropy = detailed ? 8 : 1;
    return new THREE.MeshLambertMaterial({ map, ...more });
  }

  const lamps = { emissive: "#fff", emissiveMap: lampTexture(roof) };
  const tall = WINGS.map((accent, wing) =>
    // Where two wings' walls share a face, the offset settles which is seen.
    surface(wallTexture(accent, roof), {
      ...lamps,
      polygonOffset: true,
      polygonOffsetFactor: wing / 2,
      polygonOffsetUnits: wing,
    }),
  );
  const low = WINGS.map((accent) => surface(blockTexture(accent)));
  const steps = surface(blockTexture("#7c869f"));
  const paint = new THREE.MeshLambertMaterial({ color: "#f1eee8", emissive: "#2c2f38" });
  const glow = new THREE.MeshBasicMaterial({ color: GOLD });

  hall.add(
    solid(box(-half, -half, -1, half, half, 0), surface(floorTexture(), { aoMap: contactShade(walls) })),
  );
  for (const wall of walls.standing) {
    if (wall.max.z >= roof) {
      hall.add(solid(wall, tall[wingOf(wall)]));
      continue;
    }
    const onHill = isOnHill(wall);
    hall.add(solid(wall, onHill ? steps : low[wingOf(wall)]));
    // A band just under the top edge makes a ledge easy to read.
    const band = wall.clone().expandByScalar(0.02);
    band.min.z = wall.max.z - 0.04 - TRIM;
    band.max.z = wall.max.z - 0.04;
    hall.add(solid(band, onHill ? glow : paint));
  }

  // The roof is glass on beams, which lets in the sun and the sky.
  for (let at = -half; at <= half; at += BEAM_SPACING) {
    hall.add(solid(box(at - 0.25, -half, roof, at + 0.25, half, roof + 0.7), paint));
    hall.add(solid(box(-half, at - 0.25, roof, half, at + 0.25, roof + 0.7), paint));
  }
  return hall;
}

/** @param {number[]} corners the lowest x, y and z, then the highest */
const box = (...corners) =>
  new THREE.Box3(new THREE.Vector3().fromArray(corners), new THREE.Vector3().fromArray(corners, 3));

/**
 * Makes a mesh whose texture is laid out in metres, and so runs on from one box to the next.
 * @param {THREE.Box3} bounds
 * @param {THREE.Material} material
 */
function solid(bounds, material) {
  const geometry = new THREE.BoxGeometry(...bounds.getSize(new THREE.Vector3()).toArray());
  geometry.translate(...bounds.getCenter(new THREE.Vector3()).toArray());
  const { position, normal, uv } = geometry.attributes;
  for (let i = 0; i < position.count; i++) {
    uv.setXY(
      i,
      normal.getX(i) ? position.getY(i) : position.getX(i),
      normal.getZ(i) ? position.getY(i) : position.getZ(i),
    );
  }
  return Object.assign(new THREE.Mesh(geometry, material), { castShadow: true, receiveShadow: true });
}
