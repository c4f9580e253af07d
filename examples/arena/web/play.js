// Puts a match together, and runs its frames.

import { createCombat } from "./combat.js";
import { createControls } from "./controls.js";
import { typed } from "./dom.js";
import { showChat } from "./hud/chat.js";
import { showConnection } from "./hud/connection.js";
import { createMinimap } from "./hud/minimap.js";
import { showNetwork } from "./hud/network.js";
import { createScores } from "./hud/scores.js";
import { drawVitals } from "./hud/vitals.js";
import { Roster } from "./roster.js";
import { Effects } from "./view/effects.js";
import { buildHall } from "./view/hall.js";
import { createHill } from "./view/hill.js";
import { createNameTags } from "./view/nametags.js";
import { createOutlines } from "./view/outlines.js";
import { createPlayers } from "./view/players.js";
import { Stage } from "./view/stage.js";
import { Weapon } from "./view/weapon.js";
import { Walls } from "./walls.js";
import { World } from "./world.js";

/**
 * @typedef {object} Match
 * @property {import("/tickwire.js").Game} game
 * @property {World} world
 * @property {Walls} walls
 * @property {Roster} roster
 * @property {Stage} stage
 * @property {import("./controls.js").Aim} aim
 */

/** After a pause, animations go on from where they were. */
const MAX_STEP_SECONDS = 0.1;

/**
 * @param {import("/tickwire.js").Game} game
 * @param {boolean} detailed whether to spend on shadows, smooth edges and every pixel
 * @returns {Match}
 */
export function play(game, detailed) {
  const stage = new Stage(typed("view", HTMLCanvasElement), detailed);
  const walls = new Walls(game.asset("Map"));
  const world = new World();
  const { aim, send } = createControls(game);
  const match = { game, world, walls, stage, aim, roster: new Roster(game) };
  const effects = new Effects(stage.scene);
  const weapon = new Weapon(match);

  stage.scene.add(buildHall(walls, detailed));
  showChat(match);
  showConnection(game);
  showNetwork(game);
  /** @type {((seconds: number) => void)[]} */
  const steps = [
    (seconds) => stage.follow(world, aim, seconds),
    (seconds) => weapon.draw(seconds),
    createCombat(match, effects, weapon),
    (seconds) => effects.draw(seconds),
    createPlayers(match),
    createNameTags(match),
    createOutlines(match),
    createHill(match),
    createMinimap(match),
    createScores(match),
    () => drawVitals(world),
  ];

  let before = 0;
  /** @param {number} now */
  function frame(now) {
    if (game.state === "closed") return stage.renderer.setAnimationLoop(null);
    const seconds = Math.min((now - before) / 1000, MAX_STEP_SECONDS);
    before = now;
    send();
    world.update(game.frame());
    for (const step of steps) step(seconds);
    stage.render();
  }
  // Left to the first frame, shaders would stall the page, which the server takes for a bad link.
  stage.renderer.compileAsync(stage.scene, stage.camera).then(() => stage.renderer.setAnimationLoop(frame));
  return match;
}
