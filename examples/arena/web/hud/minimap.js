import { pen, typed } from "../dom.js";
import { GOLD, isOnHill, WINGS, wingOf } from "../palette.js";
import { HILL_RADIUS } from "../rules.js";

const PIXELS = 336;
const RADIUS_METRES = 40;

/**
 * Draws what this client is sent, turned so that ahead is up.
 * @param {import("../play.js").Match} match
 */
export function createMinimap({ world, walls, aim }) {
  const map = pen(PIXELS, PIXELS, typed("minimap", HTMLCanvasElement));
  const scale = PIXELS / 2 / RADIUS_METRES;

  /**
   * @param {{x: number, y: number}} centre
   * @param {number} radius
   * @param {string} color
   */
  function sector({ x, y }, radius, color, from = 0, to = 2 * Math.PI) {
    map.fillStyle = color;
    map.beginPath();
    map.moveTo(x, y);
    map.arc(x, y, radius, from, to);
    map.fill();
  }

  return () => {
    map.reset();
    map.setTransform(scale, 0, 0, -scale, PIXELS / 2, PIXELS / 2);
    map.rotate(Math.PI / 2 - aim.yaw);
    map.translate(-world.eye.x, -world.eye.y);
    for (const box of walls.standing) {
      if (isOnHill(box)) continue;
      const { min, max } = box;
      map.fillStyle = WINGS[wingOf(box)] + (max.z > 2 ? "ff" : "70");
      map.fillRect(min.x, min.y, max.x - min.x, max.y - min.y);
    }
    sector({ x: 0, y: 0 }, HILL_RADIUS, `${GOLD}55`);
    sector(world.eye, RADIUS_METRES, "#ffffff14", aim.yaw - 0.85, aim.yaw + 0.85);
    for (const { position, firing } of world.others())
      sector(position, firing ? 1.4 : 1, firing ? "#ff5563" : "#f3c9cc");
    for (const { position } of world.rockets.values()) sector(position, 0.7, GOLD);
    sector(world.eye, 1.6, "#5fe3a1");
  };
}
