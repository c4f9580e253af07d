import { join } from "/tickwire.js";

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const status = /** @type {HTMLElement} */ (document.querySelector("#status"));

const game = await join({ playerId: `player-${Math.floor(Math.random() * 1e6)}` }).catch((error) => {
  status.textContent = error.message;
  throw error;
});

const held = new Set();
const down = (/** @type {string[]} */ ...keys) => Number(keys.some((key) => held.has(key)));
addEventListener("keydown", (event) => held.add(event.code));
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());

requestAnimationFrame(function draw() {
  requestAnimationFrame(draw);
  game.setInput({
    DX: down("KeyD", "ArrowRight") - down("KeyA", "ArrowLeft"),
    DY: down("KeyS", "ArrowDown") - down("KeyW", "ArrowUp"),
  });
  const frame = game.frame();
  const { Pos, Gem, Score } = frame.components;
  const me = frame.row(frame.me);
  if (game.state !== "playing" || me < 0) {
    status.textContent = `${game.error ?? game.state}`;
    return;
  }

  canvas.width = innerWidth;
  canvas.height = innerHeight;
  const scale = Math.hypot(innerWidth, innerHeight) / 60; // the corners are at the edge of sight
  pen.setTransform(scale, 0, 0, scale, innerWidth / 2, innerHeight / 2);
  pen.translate(-Pos.X[me], -Pos.Y[me]);
  pen.fillStyle = "#1d2835";
  pen.fillRect(-200, -200, 400, 400);
  for (let row = 0; row < frame.count; row++) {
    const value = Gem.has[row] ? Gem.Value[row] : 0;
    pen.fillStyle = value ? `hsl(${60 * value} 80% 60%)` : row === me ? "white" : "gray";
    pen.beginPath();
    pen.arc(Pos.X[row], Pos.Y[row], value ? 0.15 + 0.05 * value : 0.8, 0, 2 * Math.PI);
    pen.fill();
  }
  const leader = game.replica("leader");
  status.textContent = `${Score.Points[me]} points`;
  if (leader?.Points) status.textContent += ` · ${leader.Player} leads with ${leader.Points}`;
});
