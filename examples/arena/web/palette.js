import { Color, SRGBColorSpace } from "./third_party/three.js";

export const GOLD = "#ffc23c";

/** Each wing has a colour, in the hall and on the minimap, so that one knows the way. */
export const WINGS = ["#f2622e", "#12b3a8", "#e0407b", "#3d7bf0"];

/**
 * Returns the index of the wing that a box stands in.
 * @param {import("./third_party/three.js").Box3} box
 */
export function wingOf({ min, max }) {
  const quarterTurns = Math.atan2(min.y + max.y, min.x + max.x) / (Math.PI / 2);
  return Math.floor(quarterTurns + 4.3) % 4; // no cluster of boxes lies across this border
}

/** @param {import("./third_party/three.js").Box3} box */
export const isOnHill = ({ min, max }) => min.x < 0 && max.x > 0 && min.y < 0 && max.y > 0;

/** Steps of the golden angle keep neighbouring seats far apart. @param {number} seat */
const hueOf = (seat) => (seat * 137.5) % 360;

/** The colour of a seat's name. @param {number} seat */
export const inkOf = (seat) => `hsl(${hueOf(seat)} 95% 76%)`;

/**
 * The colour of a seat's armour.
 * @param {number} seat
 */
export const armourOf = (seat, color = new Color()) =>
  color.setHSL(hueOf(seat) / 360, 0.9, 0.55, SRGBColorSpace);
