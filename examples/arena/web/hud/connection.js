import { byId, write } from "../dom.js";

/**
 * Covers the view whenever the game is not playing, and says why.
 * @param {import("/tickwire.js").Game} game
 */
export function showConnection(game) {
  function show() {
    const closed = game.state === "closed";
    byId("connection").hidden = game.state === "playing";
    byId("connection").classList.toggle("passing", !closed);
    byId("again").hidden = !closed;
    write("connection-state", closed ? "Disconnected" : "Reconnecting…");
    write("connection-detail", closed ? (game.error?.message ?? "") : "Your seat is held.");
    if (closed) document.exitPointerLock();
  }
  game.onState(show);
  show();
}
