// The hall's surfaces, painted in code.

import { pen } from "../dom.js";
import * as THREE from "../third_party/three.js";

const PIXELS_PER_METRE = 64;

/**
 * Paints a texture that repeats. Both the painter and the mesh's coordinates count in metres, upwards.
 * @param {number} width
 * @param {number} height
 * @param {(brush: CanvasRenderingContext2D) => void} paint
 */
function texture(width, height, paint, density = PIXELS_PER_METRE) {
  const brush = pen(width * density, height * density);
  brush.setTransform(density, 0, 0, -density, 0, height * density);
  paint(brush);
  const map = new THREE.CanvasTexture(brush.canvas);
  map.colorSpace = THREE.SRGBColorSpace;
  map.wrapS = map.wrapT = THREE.RepeatWrapping;
  map.repeat.set(1 / width, 1 / height);
  return map;
}

/**
 * @param {CanvasRenderingContext2D} brush
 * @param {string | CanvasGradient} color
 * @param {[number, number, number, number]} area
 */
function patch(brush, color, ...area) {
  brush.fillStyle = color;
  brush.fillRect(...area);
}

/**
 * Covers an area with slabs, each of its own shade, with dark joints and a lit edge.
 * @param {CanvasRenderingContext2D} brush
 * @param {string} color
 * @param {[number, number, number, number]} area
 * @param {[number, number]} slab
 */
function slabs(brush, color, [left, bottom, width, height], [across, up]) {
  patch(brush, color, left, bottom, width, height);
  for (let x = left; x < left + width; x += across) {
    for (let y = bottom; y < bottom + height; y += up) {
      patch(brush, `rgb(20 24 40 / ${0.1 * THREE.MathUtils.seededRandom()})`, x, y, across, up);
      patch(brush, "#10142050", x, y, across, 0.03);
      patch(brush, "#10142050", x, y, 0.03, up);
      patch(brush, "#ffffff28", x, y + up - 0.03, across, 0.03);
    }
  }
}

export const floorTexture = () =>
  texture(8, 8, (brush) => {
    slabs(brush, "#aaa7a4", [0, 0, 8, 8], [2, 2]);
    patch(brush, "#565e75", 0, 0, 8, 0.1);
    patch(brush, "#565e75", 0, 0, 0.1, 8);
  });

/**
 * @param {string} accent
 * @param {number} height
 */
export const wallTexture = (accent, height) =>
  texture(8, height, (brush) => {
    slabs(brush, "#ddd8cf", [0, 0, 8, height], [4, 2]);
    slabs(brush, "#565e75", [0, 0, 8, 0.6], [2, 0.6]);
    slabs(brush, accent, [0, 4, 8, 1.4], [4, 1.4]);
    patch(brush, accent, 0, 3.6, 8, 0.16);
    slabs(brush, "#565e75", [0, height - 1.2, 8, 1.2], [2, 1.2]);
    for (const x of [1.55, 5.55]) {
      patch(brush, "#565e75", x, 7.5, 0.9, 5);
      patch(brush, "#fff3d6", x + 0.3, 7.8, 0.3, 4.4);
    }
    const grime = brush.createLinearGradient(0, 0, 0, 3.5);
    grime.addColorStop(0, "#141a3055");
    grime.addColorStop(1, "#141a3000");
    patch(brush, grime, 0, 0, 8, 3.5);
  });

/** The lamps of {@link wallTexture}. @param {number} height */
export const lampTexture = (height) =>
  texture(4, height, (brush) => {
    patch(brush, "#000", 0, 0, 4, height);
    Object.assign(brush, { shadowColor: "#ffb45c", shadowBlur: 40 });
    patch(brush, "#ffe2b0", 1.85, 7.8, 0.3, 4.4);
  });

/** @param {string} color */
export const blockTexture = (color) => texture(4, 4, (brush) => slabs(brush, color, [0, 0, 4, 4], [1, 1]));

/**
 * The soft darkness that gathers on the floor around whatever stands on it.
 * @param {import("../walls.js").Walls} walls
 */
export function contactShade({ standing, halfWidth }) {
  const paint = (/** @type {CanvasRenderingContext2D} */ brush) => {
    patch(brush, "#fff", 0, 0, 2 * halfWidth, 2 * halfWidth);
    brush.translate(halfWidth, halfWidth);
    Object.assign(brush, { shadowColor: "#000", shadowBlur: 14 });
    for (const { min, max } of standing) {
      if (min.z <= 0) patch(brush, "#000", min.x, min.y, max.x - min.x, max.y - min.y);
    }
  };
  const map = texture(2 * halfWidth, 2 * halfWidth, paint, 8);
  map.offset.setScalar(0.5);
  return map;
}

/** A white spot that fades to its edge. */
export const spotTexture = () =>
  texture(1, 1, (brush) => {
    const spot = brush.createRadialGradient(0.5, 0.5, 0, 0.5, 0.5, 0.5);
    spot.addColorStop(0, "#ffff");
    spot.addColorStop(0.35, "#fff9");
    spot.addColorStop(1, "#fff0");
    patch(brush, spot, 0, 0, 1, 1);
  });
