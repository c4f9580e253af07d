// What the page needs to know of the game's Go code in order to draw it. No rule is enforced here.

export const TICKS_PER_SECOND = 60;
export const FULL_HEALTH = 100;
export const RUN_SPEED = 6;
export const MAX_PITCH = 1.5;
/** From a player's centre to a corner of its box. */
export const BODY = { x: 0.375, y: 0.375, z: 0.875 };
/** From a player's centre up to its eyes. */
export const EYES = 0.625;
export const NEAR_RADIUS = 38;
export const HILL_RADIUS = 7;
export const RIFLE_RANGE = 150;
export const SPLASH_RADIUS = 4;
export const ROCKET_RELOAD_TICKS = 60;

/**
 * @typedef {{X: number, Y: number, Z: number}} Vec3
 * @typedef {{Walls: {Min: Vec3, Max: Vec3}[]}} MapAsset
 * @typedef {{Shooter: number, Length: number, Hit: boolean}} Flash
 * @typedef {{By: number, Victim: number, Rocket: boolean}} Kill
 * @typedef {{By: number, Text: string}} Said
 * @typedef {{Name: string, Points: number, Deaths: number}} Row
 * @typedef {{Rows: Row[]}} Scoreboard
 * @typedef {{Number: number, SecondsLeft: number, Winner: string}} Round
 * @typedef {{Holder: number, Progress: number}} Capture
 * @typedef {{Coins: number}} Wallet
 */
