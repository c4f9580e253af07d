// The clock of a replay. The server keeps none: the page asks it for one tick at a time.

import { byId, fixed, setText } from "./dom.js";

/** @import { Timeline } from "./api.js" */

export class Playback {
  #slider = /** @type {HTMLInputElement} */ (byId("seek"));
  #speed = /** @type {HTMLSelectElement} */ (byId("speed"));
  #playing = false;
  #position = 0;
  #movedAt = performance.now();

  /**
   * @param {Timeline} timeline
   * @param {number} tickRate
   * @param {number | undefined} start A tick to open at, paused.
   */
  constructor(timeline, tickRate, start) {
    this.timeline = timeline;
    this.tickRate = tickRate;
    Object.assign(this.#slider, { min: timeline.First, max: timeline.Last });
    this.#slider.oninput = () => this.#seek(this.#slider.valueAsNumber);
    byId("play").onclick = () => this.#toggle();
    byId("back").onclick = () => this.#stopAt(this.tick() - 1);
    byId("forward").onclick = () => this.#stopAt(this.tick() + 1);
    const { Difference } = timeline;
    if (Difference) {
      byId("difference").hidden = false;
      setText(byId("difference"), `Differs at tick ${fixed(Difference.tick)}`);
      byId("difference").title = Difference.fields.join(", ");
      byId("difference").onclick = () => this.#stopAt(Difference.tick);
    }
    this.#seek(start ?? timeline.First);
    this.#setPlaying(start === undefined);
  }

  get playing() {
    return this.#playing;
  }

  /** Returns the tick that should be shown now. */
  tick() {
    // The bound keeps a hidden page from skipping what it did not show.
    const seconds = Math.min((performance.now() - this.#movedAt) / 1000, 1);
    this.#seek(this.#position + (this.#playing ? seconds * this.tickRate * Number(this.#speed.value) : 0));
    if (this.#position === this.timeline.Last) this.#setPlaying(false);
    return Math.floor(this.#position);
  }

  /** @param {number} position */
  #seek(position) {
    const { First, Last } = this.timeline;
    this.#position = Math.min(Math.max(position, First), Last);
    this.#movedAt = performance.now();
    this.#slider.valueAsNumber = Math.floor(this.#position);
    setText(byId("clock"), `${this.#time(this.#position)} / ${this.#time(Last)}`);
  }

  /** @param {number} tick */
  #stopAt(tick) {
    this.#setPlaying(false);
    this.#seek(tick);
  }

  #toggle() {
    if (!this.#playing && this.#position === this.timeline.Last) this.#seek(this.timeline.First);
    this.#setPlaying(!this.#playing);
  }

  /** @param {boolean} playing */
  #setPlaying(playing) {
    this.#playing = playing;
    setText(byId("play"), playing ? "Pause" : "Play");
  }

  /** @param {number} tick */
  #time(tick) {
    const seconds = Math.floor(tick / this.tickRate);
    return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }
}
