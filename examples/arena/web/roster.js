import { make } from "./dom.js";
import { inkOf } from "./palette.js";

/** Who sits in each seat, by the scoreboard. */
export class Roster {
  /** @param {import("/tickwire.js").Game} game */
  constructor(game) {
    /** @type {import("./rules.js").Row[]} */
    this.rows = [];
    game.listen("scoreboard", (/** @type {import("./rules.js").Scoreboard | undefined} */ board) => {
      this.rows = board?.Rows ?? [];
    });
  }

  /** @param {number} seat */
  name(seat) {
    return this.rows[seat - 1]?.Name || `Player ${seat}`;
  }

  /**
   * Returns a name in its colour, set apart so that its writing direction cannot spill over.
   * @param {number} seat
   */
  label(seat) {
    const label = make("bdi", this.name(seat));
    label.style.color = inkOf(seat);
    return label;
  }

  /** The taken seats, best first. */
  standings() {
    return this.rows
      .map((row, index) => ({ ...row, seat: index + 1 }))
      .filter((row) => row.Name)
      .sort((a, b) => b.Points - a.Points || a.Deaths - b.Deaths);
  }
}
