// The round, the wallet and the scoreboard.

import { isAiming, onKey } from "../controls.js";
import { byId, make, write } from "../dom.js";
import { toast } from "./feed.js";

const TOP_ROWS = 12;

/** @param {import("../play.js").Match} match */
export function createScores({ game, world, roster }) {
  let roundNumber = 0;
  game.listen("round", (/** @type {import("../rules.js").Round | undefined} */ round) => {
    if (!round) return;
    const seconds = String(round.SecondsLeft % 60).padStart(2, "0");
    write("clock", `${Math.floor(round.SecondsLeft / 60)}:${seconds}`);
    write("round-number", `round ${round.Number}`);
    if (roundNumber && round.Number > roundNumber && round.Winner)
      toast(make("bdi", round.Winner), " wins the round");
    roundNumber = round.Number;
  });

  const board = byId("scoreboard");
  const hide = () => {
    board.hidden = true;
  };
  // With a pointer on the page, Tab is for moving between the sliders.
  onKey(
    "Tab",
    () => {
      board.hidden = false;
    },
    isAiming,
  );
  addEventListener("keyup", ({ code }) => code === "Tab" && hide());
  addEventListener("blur", hide);

  function drawStandings() {
    const standings = roster.standings();
    const rank = standings.findIndex((row) => row.seat === world.seat);
    write("rank", rank < 0 ? "–" : `#${rank + 1}`);
    write("players", `of ${standings.length}`);
    write("points", standings[rank]?.Points ?? 0);
    const lines = standings.flatMap(({ seat, Points, Deaths }, index) => {
      if (index >= TOP_ROWS && index !== rank) return [];
      const cells = [String(index + 1), roster.label(seat), String(Points), String(Deaths)];
      const line = make("tr", ...cells.map((cell) => make("td", cell)));
      line.classList.toggle("mine", index === rank);
      return [line];
    });
    byId("standings").replaceChildren(...lines);
  }

  let seat = 0;
  let stopWallet = () => {};
  /** @type {unknown} */
  let drawn;
  return () => {
    // A player who comes back after a long break may get another seat.
    if (seat !== world.seat) {
      seat = world.seat;
      stopWallet();
      stopWallet = game.listen(
        `wallet/${seat}`,
        (/** @type {import("../rules.js").Wallet | undefined} */ wallet) =>
          write("coins", wallet?.Coins ?? 0),
      );
    } else if (drawn === roster.rows) return;
    drawn = roster.rows;
    drawStandings();
  };
}
