// What shots, rockets, wounds and deaths look and sound like.

import { blink } from "./dom.js";
import { showKill } from "./hud/feed.js";
import { showWound } from "./hud/vitals.js";
import { armourOf } from "./palette.js";
import { EYES, NEAR_RADIUS, RIFLE_RANGE, SPLASH_RADIUS } from "./rules.js";
import { createSound } from "./sound.js";
import { direction } from "./world.js";

/** A Flash's length is rounded to 2 m, so a hit that ends this near may have been on oneself. */
const GRAZE_METRES = 3;

/**
 * @param {import("./play.js").Match} match
 * @param {import("./view/effects.js").Effects} effects
 * @param {import("./view/weapon.js").Weapon} weapon
 */
export function createCombat(match, effects, weapon) {
  const { game, world, walls, stage, aim } = match;
  const sound = createSound(world, aim);
  let { health, reload } = world;
  /** Where the last thing that could have hurt came from. @type {import("./third_party/three.js").Vector3 | undefined} */
  let threat;

  game.on("Flash", (/** @type {import("./rules.js").Flash} */ flash) => {
    const shooter = world.players.get(flash.Shooter);
    if (!shooter || document.hidden) return;
    const mine = shooter === world.me;
    const eye = shooter.position.clone();
    eye.z += EYES;
    const along = direction(mine ? aim : shooter);
    const length = walls.cast(eye, along, flash.Hit ? Math.max(flash.Length, 1) : RIFLE_RANGE);
    const end = eye.clone().addScaledVector(along, length - 0.05);
    const muzzle = mine
      ? weapon.muzzle()
      : shooter.position
          .clone()
          .addScaledVector(along, 0.9)
          .setZ(eye.z - 0.3 + along.z);
    effects.tracer(muzzle, end, mine ? undefined : armourOf(shooter.seat));
    sound("rifle", mine ? world.eye : eye);
    if (mine) weapon.kick(1);
    else if (flash.Hit && end.distanceTo(world.eye) < GRAZE_METRES) threat = eye;
    if (end.distanceTo(world.eye) > 1.5) effects.sparks(end, flash.Hit);
    if (mine && flash.Hit) {
      blink("hit", 260);
      sound("hit");
    }
  });

  game.on("Kill", (/** @type {import("./rules.js").Kill} */ kill) => {
    showKill(match, kill);
    if (document.hidden) return;
    const victim = world.playerOf(kill.Victim);
    if (kill.Victim === world.seat) return sound("death");
    if (victim) effects.shatter(victim.position, armourOf(victim.seat));
    if (kill.By === world.seat) sound("score");
  });

  /** @param {import("./world.js").Rocket} rocket */
  function explode(rocket) {
    if (rocket.exploded) return;
    rocket.exploded = true;
    const distance = rocket.position.distanceTo(world.eye);
    effects.explosion(rocket.position);
    sound("blast", rocket.position);
    stage.shake(SPLASH_RADIUS / (SPLASH_RADIUS + distance * distance));
    if (distance < SPLASH_RADIUS + EYES) threat = rocket.position;
  }

  function flyRockets() {
    for (const rocket of world.rockets.values()) {
      // One that has stopped is at a wall, and need not wait for the server's word.
      if (rocket.velocity.lengthSq() === 0) explode(rocket);
      if (!rocket.exploded) effects.rocket(rocket, world.eye);
    }
    for (const rocket of world.spent) {
      const flewOutOfView = rocket.position.distanceTo(world.eye) > NEAR_RADIUS - SPLASH_RADIUS;
      if (!flewOutOfView) explode(rocket);
    }
  }

  function feel() {
    if (world.health < health) {
      showWound(threat && world.bearing(threat) - aim.yaw);
      stage.shake(0.4);
      sound("hurt");
      threat = undefined;
    } else if (health === 0 && world.health > 0) {
      // A new life starts facing the hill, and not the nearest wall.
      Object.assign(aim, { yaw: Math.atan2(-world.eye.y, -world.eye.x), pitch: 0 });
      sound("spawn");
    }
    if (world.reload < reload - 0.5) {
      weapon.kick(2.5);
      sound("launch");
    }
    ({ health, reload } = world);
  }

  return () => {
    flyRockets();
    feel();
  };
}
