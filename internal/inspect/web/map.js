import { indexOf } from "./api.js";
import { Camera } from "./camera.js";
import { byId, colour, fixed, resize, setText } from "./dom.js";
import { fateOf, rate } from "./why.js";

/** @import { Entity, Focus, Game, Point, Report } from "./api.js" */

/** How near a click must be to an entity, in pixels. */
const REACH = 12;
const PLAYER = { label: "player", colour: "#5b9cf5" };
const OTHER = { label: "other entity", colour: "#8b97ab" };
const noBounds = () => ({ left: Infinity, right: -Infinity, bottom: Infinity, top: -Infinity });

/** WorldMap draws a session from above. */
export class WorldMap {
  #canvas = /** @type {HTMLCanvasElement} */ (byId("map"));
  #pen = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
  #plane = /** @type {HTMLSelectElement} */ (byId("plane"));
  #camera;
  #game;
  #focus;
  /** Bounds only grow, so that the picture holds still. */
  #bounds = noBounds();
  /** @type {Report | undefined} */
  #report;
  /** @type {Map<string, string>} The player who controls each entity. */
  #controllers = new Map();

  /**
   * @param {Game} game
   * @param {Focus} focus
   * @param {(change: Partial<Focus>) => void} refocus
   */
  constructor(game, focus, refocus) {
    this.#game = game;
    this.#focus = focus;
    this.#camera = new Camera(
      this.#canvas,
      () => this.#draw(),
      (x, y) => refocus(this.#hit(x, y)),
    );
    this.#canvas.hidden = byId("map-tools").hidden = game.Axes === 0;
    this.#plane.hidden = game.Axes < 3;
    byId("no-map").hidden = game.Axes > 0;
    byId("fit").onclick = this.#plane.onchange = () => this.refit();
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
  }

  /** Frames the world anew. */
  refit() {
    this.#bounds = noBounds();
    this.#camera.steered = false;
    this.#draw();
  }

  /** @param {Report} report */
  show(report) {
    if (this.#game.Axes === 0) return;
    this.#report = report;
    this.#controllers = new Map(report.Players.map((player) => [player.Controls, player.Player]));
    const sampled = report.Entities.length < report.Population && report.Population > 1000;
    const scope = sampled
      ? `${fixed(report.Entities.length)} of ${fixed(report.Population)} entities · `
      : "";
    setText(
      byId("map-note"),
      `${report.View ? `as ${this.#focus.player} is sent it · ` : ""}${scope}drag, scroll, click`,
    );
    const fates = [
      ...new Map(report.Entities.map((e) => [this.#fate(e).label, this.#fate(e).colour])),
    ].sort();
    resize(byId("legend"), "li", fates.length).forEach((item, i) => {
      setText(item, fates[i][0]);
      item.style.setProperty("--colour", fates[i][1]);
    });
    this.#draw();
  }

  /** @param {Entity} entity */
  #fate({ ID, Why }) {
    if (Why) return fateOf(Why);
    return this.#controllers.has(ID) ? PLAYER : OTHER;
  }

  /** @param {Point} point */
  #pixels(point) {
    return this.#camera.toPixels(point[0], point[Number(this.#plane.value)]);
  }

  /**
   * A click picks the nearest entity, and its player if none is picked yet.
   * @param {number} x
   * @param {number} y
   * @returns {Partial<Focus>}
   */
  #hit(x, y) {
    let [nearest, least] = ["", REACH];
    for (const { ID, At } of this.#report?.Entities ?? []) {
      const [px, py] = At ? this.#pixels(At) : [Infinity, Infinity];
      const distance = Math.hypot(px - x, py - y);
      if (distance < least) [nearest, least] = [ID, distance];
    }
    return { entity: indexOf(nearest), player: this.#focus.player || (this.#controllers.get(nearest) ?? "") };
  }

  #draw() {
    const [report, canvas] = [this.#report, this.#canvas];
    if (!report) return;
    canvas.width = canvas.clientWidth * devicePixelRatio; // which also clears it
    canvas.height = canvas.clientHeight * devicePixelRatio;
    this.#pen.scale(devicePixelRatio, devicePixelRatio);
    this.#pen.font = "11px system-ui, sans-serif";
    if (!this.#camera.steered) this.#frame(report);
    this.#drawWalls();
    if (report.View?.Eye) this.#drawRings(report.View.Eye);
    for (const entity of report.Entities.toReversed()) this.#drawEntity(entity);
    this.#drawScale();
  }

  /** @param {Report} report */
  #frame(report) {
    const [bounds, up] = [this.#bounds, Number(this.#plane.value)];
    for (const point of [...this.#game.Walls.flat(), ...report.Entities.map((entity) => entity.At)]) {
      if (!point) continue;
      [bounds.left, bounds.right] = [Math.min(bounds.left, point[0]), Math.max(bounds.right, point[0])];
      [bounds.bottom, bounds.top] = [Math.min(bounds.bottom, point[up]), Math.max(bounds.top, point[up])];
    }
    if (bounds.left <= bounds.right) this.#camera.fit(bounds);
  }

  #drawWalls() {
    const up = Number(this.#plane.value);
    for (const wall of this.#game.Walls) {
      // Floors and ceilings would cover all else.
      const size = wall[1].map((high, axis) => high - wall[0][axis]);
      const isFlat = this.#game.Axes === 3 && size[3 - up] < Math.min(size[0], size[up]);
      this.#pen.fillStyle = isFlat ? "#8b97ab0a" : "#8b97ab70";
      const [[x0, y0], [x1, y1]] = wall.map((corner) => this.#pixels(corner));
      this.#pen.fillRect(x0, y0, x1 - x0, y1 - y0);
    }
  }

  /** @param {Point} eye */
  #drawRings(eye) {
    const [pen, rings] = [this.#pen, this.#game.Rings];
    const [x, y] = this.#pixels(eye);
    pen.textAlign = "center";
    for (const radius of new Set(rings.map((ring) => ring.Radius))) {
      const pixels = radius * this.#camera.scale;
      this.#circle(x, y, pixels);
      [pen.fillStyle, pen.strokeStyle] = ["#4cc9a00a", "#4cc9a080"];
      pen.fill();
      pen.stroke();
      const rates = rings
        .filter((ring) => ring.Radius === radius)
        .map((ring) => `${ring.Kind} ${rate(ring.Hz)}`);
      pen.fillStyle = colour("good");
      pen.fillText(
        `${radius} · ${rates.join(", ")}`,
        x,
        y < this.#canvas.clientHeight / 2 ? y + pixels + 13 : y - pixels - 5,
      );
    }
  }

  /** @param {Entity} entity */
  #drawEntity(entity) {
    if (!entity.At) return;
    const [pen, player] = [this.#pen, this.#controllers.get(entity.ID)];
    const [x, y] = this.#pixels(entity.At);
    pen.fillStyle = pen.strokeStyle = this.#fate(entity).colour;
    this.#circle(x, y, player === undefined ? 2 : 3.5);
    if (entity.Why?.Visible === false) pen.stroke();
    else pen.fill();
    if (indexOf(entity.ID) !== this.#focus.entity && player !== this.#focus.player) return;
    pen.fillStyle = pen.strokeStyle = "#ffffff";
    this.#circle(x, y, 7);
    pen.stroke();
    const roomOnRight = x < 0.7 * this.#canvas.clientWidth;
    pen.textAlign = roomOnRight ? "left" : "right";
    pen.fillText(player ?? entity.ID, roomOnRight ? x + 11 : x - 11, y + 4);
  }

  #drawScale() {
    const [pen, y] = [this.#pen, this.#canvas.clientHeight - 10];
    const units = 10 ** Math.floor(Math.log10(160 / this.#camera.scale));
    pen.fillStyle = colour("dim");
    pen.fillRect(10, y, units * this.#camera.scale, 1.5);
    pen.textAlign = "left";
    pen.fillText(String(units), 10, y - 4);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} radius
   */
  #circle(x, y, radius) {
    this.#pen.beginPath();
    this.#pen.arc(x, y, radius, 0, 2 * Math.PI);
  }
}
