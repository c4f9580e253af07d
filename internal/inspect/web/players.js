import { byId, fixed, setText } from "./dom.js";
import { table } from "./table.js";

/** @import { Focus, Game, Player, Report } from "./api.js" */
/** @import { Column } from "./table.js" */

const tierColours = { good: "var(--good)", strained: "var(--warn)", poor: "var(--bad)" };
const tiers = Object.keys(tierColours);

/** @type {(title: string, width: number, rank: (player: Player) => number, digits?: number) => Column<Player>} */
const figure = (title, width, rank, digits) => ({
  title,
  width,
  rank,
  style: "number",
  text: (player) => fixed(rank(player), digits),
});

/** @type {Column<Player>[]} */
const columns = [
  { title: "Player", text: (player) => player.Player },
  figure("RTT ms", 58, (player) => player.RTTMs),
  figure("Jitter", 46, (player) => player.JitterMs, 1),
  figure("Loss %", 56, (player) => 100 * player.Loss, 1),
  {
    title: "Tier",
    width: 66,
    text: (player) => player.Tier,
    colour: (player) => tierColours[player.Tier],
    rank: (player) => tiers.indexOf(player.Tier),
  },
];

/** A recording does not hold these. */
const liveColumns = [
  figure("B/s", 54, (player) => player.Throughput),
  figure("Late", 46, (player) => player.Inputs.Late),
  figure("Lost", 46, (player) => player.Inputs.Lost),
  figure("Rejected", 68, (player) => player.Inputs.Rejected),
];

/**
 * Returns a function that shows a report's players.
 * @type {(game: Game, focus: Focus, refocus: (change: Partial<Focus>) => void) => (report: Report) => void}
 */
export function playersPanel(game, focus, refocus) {
  /** @param {Player} player */
  const picked = (player) => player.Player === focus.player;
  const show = table("players-table", game.Replay ? columns : [...columns, ...liveColumns], {
    picked,
    pick: (player) => refocus({ player: picked(player) ? "" : player.Player }),
  });
  return ({ Players }) => {
    const counts = tiers.map((tier) => `${Players.filter((player) => player.Tier === tier).length} ${tier}`);
    setText(
      byId("players-note"),
      `${counts.join(", ")} · pick one to see ${game.Replay ? "its state" : "what it is sent"}`,
    );
    show(Players);
  };
}
