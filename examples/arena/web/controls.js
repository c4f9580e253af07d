// Mouse and keyboard.

import { byId } from "./dom.js";
import { MAX_PITCH } from "./rules.js";
import { MathUtils } from "./third_party/three.js";

const RADIANS_PER_PIXEL = 0.0022;
/** @type {Record<string, string>} */
const PULSES = { Space: "Jump", Mouse0: "Rifle", Mouse2: "Rocket" };

/**
 * Calls back when a key goes down, unless it was typed into the chat or is part of a browser shortcut.
 * @param {string} code
 * @param {() => void} action
 */
export function onKey(code, action, when = () => true) {
  addEventListener("keydown", (event) => {
    if (event.code !== code || !isForGame(event) || !when()) return;
    event.preventDefault();
    if (!event.repeat) action();
  });
}

/** @param {KeyboardEvent} event */
function isForGame({ target, ctrlKey, metaKey, altKey }) {
  return target !== byId("say") && !ctrlKey && !metaKey && !altKey;
}

/** Whether the mouse aims, as against moving a pointer. */
export const isAiming = () => document.pointerLockElement !== null;

/**
 * Turns keys and the mouse into the game's input. The view follows `aim` at once, whatever the link does.
 * @param {import("/tickwire.js").Game} game
 */
export function createControls(game) {
  const aim = { yaw: 0, pitch: 0 };
  /** @type {Set<string>} */
  const held = new Set();
  const either = (/** @type {string[]} */ ...codes) => Number(codes.some((code) => held.has(code)));

  /** Sends what is held. A held trigger repeats with each call. */
  function send() {
    /** @type {Record<string, number | boolean>} */
    const input = {
      Forward: either("KeyW", "ArrowUp") - either("KeyS", "ArrowDown"),
      Right: either("KeyD", "ArrowRight") - either("KeyA", "ArrowLeft"),
      Yaw: aim.yaw,
      Pitch: aim.pitch,
    };
    for (const code of held) if (code in PULSES) input[PULSES[code]] = true;
    game.setInput(input);
  }

  /** @param {string} code */
  function press(code) {
    held.add(code);
    send(); // a tap may be over before the next frame
  }

  /** @param {string} code */
  function release(code) {
    held.delete(code);
    send();
  }

  // A hidden tab hears of no key going up, and its player would run on.
  function releaseAll() {
    held.clear();
    send();
  }

  // A browser refuses for a moment after Esc, and then "Click to play" stays up.
  const lock = () => Promise.resolve(byId("view").requestPointerLock()).catch(() => {});

  addEventListener("keydown", (event) => isForGame(event) && press(event.code));
  addEventListener("keyup", (event) => release(event.code));
  addEventListener("mousedown", (event) => isAiming() && press(`Mouse${event.button}`));
  addEventListener("mouseup", (event) => release(`Mouse${event.button}`));
  addEventListener("blur", releaseAll);
  document.addEventListener("visibilitychange", releaseAll);
  addEventListener("mousemove", ({ movementX, movementY }) => {
    if (!isAiming()) return;
    aim.yaw =
      MathUtils.euclideanModulo(aim.yaw - movementX * RADIANS_PER_PIXEL + Math.PI, 2 * Math.PI) - Math.PI;
    aim.pitch = MathUtils.clamp(aim.pitch - movementY * RADIANS_PER_PIXEL, -MAX_PITCH, MAX_PITCH);
  });
  document.addEventListener("pointerlockchange", () => document.body.classList.toggle("aiming", isAiming()));
  addEventListener("contextmenu", (event) => event.preventDefault());
  byId("view").addEventListener("click", () => isAiming() || lock());
  lock();

  return { aim, send };
}

/** @typedef {{yaw: number, pitch: number}} Aim */
