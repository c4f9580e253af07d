// The start screen.

import { join } from "/tickwire.js";
import { byId, fill, typed, write } from "./dom.js";
import { play } from "./play.js";

/**
 * The running match. In the browser's console: `(await import("/main.js")).match.game.stats()`.
 * @type {ReturnType<typeof play> | undefined}
 */
export let match;

const name = typed("name", HTMLInputElement);
const button = typed("play", HTMLButtonElement);

/** @param {string} words */
function oneOf(words) {
  const choices = words.split(" ");
  return choices[Math.floor(Math.random() * choices.length)];
}

// A link can name what to join, and as whom: /#experience=duel&credential=JWT. A fragment reaches no server's log.
const link = new URLSearchParams(location.hash.slice(1));
for (const key of ["experience", "credential"]) {
  if (link.has(key)) sessionStorage.setItem(key, link.get(key) ?? "");
}
if (link.has("credential")) history.replaceState(null, "", location.pathname);
const experienceId = sessionStorage.getItem("experience") || undefined;
const credential = sessionStorage.getItem("credential") || undefined;
if (credential) name.closest("label")?.remove(); // it names the player

// A name is a seat, so each tab keeps its own.
name.value =
  sessionStorage.getItem("name") ??
  `${oneOf("Swift Sly Bold Lucky Quiet Wild")} ${oneOf("Otter Lynx Heron Moth Viper Yak")} ${Date.now() % 100}`;
name.select();
button.disabled = false;

byId("join").addEventListener("submit", async (event) => {
  event.preventDefault();
  sessionStorage.setItem("name", name.value);
  button.disabled = true;
  write("play", "Joining…");
  write("refusal", "");
  let game;
  try {
    game = await join({
      playerId: credential ? undefined : name.value.trim(),
      experienceId,
      credential,
      onWait: (what) => write("play", `Waiting for a ${what}…`),
      transport: /** @type {"auto"} */ (typed("transport", HTMLSelectElement).value),
      onProgress: (share) => fill("play", share),
    });
    match = play(game, typed("quality", HTMLSelectElement).value === "high");
    byId("start").hidden = true;
    byId("hud").hidden = false;
  } catch (error) {
    game?.close();
    write("refusal", error instanceof Error ? error.message : String(error));
    write("play", "Try again");
    button.disabled = false;
  }
});
