import { blink, byId, make, post } from "../dom.js";

const LINE_MS = 6000;

/**
 * Shows a line in the middle of the view for a moment.
 * @param {(Node | string)[]} parts
 */
export function toast(...parts) {
  byId("toast").replaceChildren(...parts);
  blink("toast", 2500);
}

/**
 * @param {import("../play.js").Match} match
 * @param {import("../rules.js").Kill} kill
 */
export function showKill({ world, roster }, { By, Victim, Rocket }) {
  const line =
    By === Victim
      ? make("li", roster.label(By), make("small", "blew up"))
      : make("li", roster.label(By), make("small", Rocket ? "blew up" : "shot"), roster.label(Victim));
  const mine = By === world.seat || Victim === world.seat;
  line.classList.toggle("mine", mine);
  post("feed", line, LINE_MS);

  if (Victim === world.seat) {
    const cause = By === Victim ? ["Your own rocket got you"] : [roster.label(By), " got you"];
    byId("killer").replaceChildren(...cause);
  } else if (mine) toast("You got ", roster.label(Victim));
}
