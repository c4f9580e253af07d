import { onKey } from "../controls.js";
import { make, post, typed } from "../dom.js";

const LINE_MS = 20_000;

/** @param {import("../play.js").Match} match */
export function showChat({ game, roster }) {
  const box = typed("say", HTMLInputElement);

  game.on("Said", (/** @type {import("../rules.js").Said} */ { By, Text }) => {
    post("lines", make("li", By ? roster.label(By) : make("b", "Server"), make("span", Text)), LINE_MS);
  });

  function open() {
    box.hidden = false;
    box.focus();
  }

  function say() {
    try {
      if (box.value.trim()) game.send("Say", { Text: box.value });
      box.value = "";
      box.blur();
    } catch (error) {
      post("lines", make("li", `Not sent: ${error instanceof Error ? error.message : error}`), LINE_MS / 4);
    }
  }

  onKey("Enter", open);
  onKey("NumpadEnter", open);
  box.addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing) say();
    if (key === "Escape") box.blur();
  });
  box.addEventListener("blur", () => {
    box.hidden = true;
  });
}
