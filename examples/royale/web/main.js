import { join } from "/tickwire.js";

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const status = /** @type {HTMLElement} */ (document.querySelector("#status"));

const game = await join({ playerId: `player-${Math.floor(Math.random() * 1e6)}` }).catch((error) => {
  status.textContent = error.message;
  throw error;
});
/** @type {string[]} */
const island = game.asset("Island").Rows;
const square = 5;

const held = new Set();
const axis = (/** @type {string} */ less, /** @type {string} */ more) => +held.has(more) - +held.has(less);
addEventListener("keydown", (event) => {
  held.add(event.code);
  if (event.code === "KeyE" && !event.repeat) game.setInput({ Use: true });
});
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());
for (const type of /** @type {const} */ (["mousemove", "mousedown", "mouseup"])) {
  addEventListener(type, ({ x, y, buttons }) => {
    game.setInput({ Aim: Math.atan2(y - innerHeight / 2, x - innerWidth / 2), Fire: buttons === 1 });
  });
}

/** @type {{ From: { X: number, Y: number }, To: { X: number, Y: number }, until: number }[]} */
let shots = [];
game.on("Shot", (shot) => {
  const now = performance.now();
  shots = [...shots.filter(({ until }) => until > now), { ...shot, until: now + 100 }];
});
let outcome = "";
game.on("Ended", ({ Reason }) => {
  outcome = `The match is over: ${Reason}. Reload to play again.`;
});

/** @param {number} x @param {number} y @param {number} half @param {string} colour */
function box(x, y, half, colour) {
  pen.fillStyle = colour;
  pen.fillRect(x - half, y - half, 2 * half, 2 * half);
}

/** @param {ReturnType<typeof game.frame>} frame @param {number} eye */
function paint({ count, components: { Pos, Loot, Truck, Fighter, Storm } }, eye) {
  canvas.width = innerWidth;
  canvas.height = innerHeight;
  const scale = Math.hypot(innerWidth, innerHeight) / 120; // the corners are at the edge of sight
  pen.setTransform(scale, 0, 0, scale, innerWidth / 2, innerHeight / 2);
  pen.translate(-Pos.X[eye], -Pos.Y[eye]);
  pen.fillStyle = "#2f4632";
  pen.fillRect(0, 0, island[0].length * square, island.length * square);
  for (const [y, row] of island.entries()) {
    for (const { index } of row.matchAll(/#/g))
      box((index + 0.5) * square, (y + 0.5) * square, square / 2, "#777");
  }

  const rows = (/** @type {typeof Pos} */ kind) => [...Array(count).keys()].filter((row) => kind.has[row]);
  for (const row of rows(Loot)) box(Pos.X[row], Pos.Y[row], 0.4, Loot.Health[row] ? "pink" : "gold");
  for (const row of rows(Truck)) box(Pos.X[row], Pos.Y[row], 1.7, "#8a5a2b");
  for (const row of rows(Fighter)) {
    const squad = Fighter.Squad[row];
    pen.fillStyle = squad ? `hsl(${squad * 137} 80% ${row === eye ? 90 : 60}%)` : "black";
    pen.beginPath();
    pen.arc(Pos.X[row], Pos.Y[row], 0.7, 0, 2 * Math.PI);
    pen.fill();
    pen.fillRect(Pos.X[row] - 0.7, Pos.Y[row] - 1.1, 0.014 * Fighter.Health[row], 0.2);
  }

  pen.strokeStyle = "white";
  pen.lineWidth = 0.1;
  pen.beginPath();
  for (const { From, To } of shots.filter(({ until }) => until > performance.now())) {
    pen.moveTo(From.X, From.Y);
    pen.lineTo(To.X, To.Y);
  }
  pen.stroke();

  for (const row of rows(Storm)) {
    pen.fillStyle = "#80f5";
    pen.beginPath();
    pen.arc(Pos.X[row], Pos.Y[row], Storm.Radius[row], 0, 2 * Math.PI);
    pen.rect(-100, -100, 700, 700);
    pen.fill("evenodd");
  }
}

/** @param {ReturnType<typeof game.frame>} frame */
function describe(frame) {
  const match = game.replica("status");
  if (game.state !== "playing" || !match) return outcome || `${game.error ?? game.state}`;
  if (!match.Fighting)
    return match.Squads < 2 ? "Waiting for a second squad" : `Starting in ${match.Countdown}`;
  const { Fighter, Gun } = frame.components;
  const me = frame.row(frame.me);
  const mine = Gun.has[me] ? `health ${Fighter.Health[me]} · ammunition ${Gun.Ammo[me]}` : "driving";
  return `${match.Squads} squads left · ${frame.me ? mine : "spectating"}`;
}

requestAnimationFrame(function draw() {
  requestAnimationFrame(draw);
  game.setInput({ DX: axis("KeyA", "KeyD"), DY: axis("KeyW", "KeyS") });
  const frame = game.frame();
  const eye = frame.row(frame.viewpoint);
  if (eye >= 0) paint(frame, eye);
  status.textContent = describe(frame);
});
