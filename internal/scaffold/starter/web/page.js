import { join } from "/tickwire.js";

const edge = 41; // metres from the middle of the canvas
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
pen.translate(canvas.width / 2, canvas.height / 2);
pen.scale(canvas.width / 2 / edge, canvas.height / 2 / edge);

/** @type {(id: string, text: string) => void} */
const show = (id, text) => document.getElementById(id)?.replaceChildren(text);

/** @type {(x: number, y: number, radius: number, color: string) => void} */
function dot(x, y, radius, color) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = color;
  pen.fill();
}

sessionStorage.playerId ??= `player-${Math.random().toString(36).slice(2, 8)}`;
const game = await join({ playerId: sessionStorage.playerId }).catch((error) => {
  show("status", `Could not join: ${error.message}`);
  throw error;
});

const held = new Set();
addEventListener("keydown", (event) => held.add(event.code));
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());

/** @param {string[]} keys */
const pressed = (...keys) => Number(keys.some((key) => held.has(key)));

requestAnimationFrame(function draw() {
  game.setInput({
    DX: pressed("ArrowRight", "KeyD") - pressed("ArrowLeft", "KeyA"),
    DY: pressed("ArrowDown", "KeyS") - pressed("ArrowUp", "KeyW"),
  });

  // Components and their fields go by their Go names, with a row for each entity in view.
  const { count, ids, me, components } = game.frame();
  const { Pos, It } = components;
  pen.clearRect(-edge, -edge, 2 * edge, 2 * edge);
  for (let row = 0; row < count; row++) {
    if (ids[row] === me) dot(Pos.X[row], Pos.Y[row], 1.1, "white");
    dot(Pos.X[row], Pos.Y[row], 0.75, It.has[row] ? "tomato" : "steelblue");
  }

  show(
    "status",
    game.error?.message ?? `${game.state} · ${count} in view · ${game.stats().rttMs.toFixed(0)} ms`,
  );
  requestAnimationFrame(draw);
});
