// A page for any game: a control for each input field, and a table of what the player sees.

import { join } from "/tickwire.js";

const maxRows = 50;
const refreshMs = 100;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {import("/tickwire.js").Game} game
 * @param {import("/tickwire.js").InputField} field
 */
function control(game, { name, kind, pulse }) {
  if (kind === "bool" && pulse) {
    const onclick = () => game.setInput({ [name]: true });
    return Object.assign(document.createElement("button"), { textContent: name, onclick });
  }
  const input = document.createElement("input");
  input.type = kind === "bool" ? "checkbox" : "number";
  input.step = kind.startsWith("float") ? "0.1" : "1";
  input.value = "0";
  input.oninput = () => {
    try {
      game.setInput({ [name]: kind === "bool" ? input.checked : Number(input.value) });
      input.setCustomValidity("");
    } catch (error) {
      input.setCustomValidity(/** @type {Error} */ (error).message);
    }
    input.reportValidity();
  };
  const label = document.createElement("label");
  label.append(name, input);
  return label;
}

/**
 * @param {string} tag
 * @param {string[]} texts
 */
const cells = (tag, texts) =>
  texts.map((textContent) => Object.assign(document.createElement(tag), { textContent }));

/** @param {import("/tickwire.js").Game} game */
function draw(game) {
  const frame = game.frame();
  const { rttMs, loss } = game.stats();
  const link = `over ${game.transport} · ${rttMs.toFixed(0)} ms · ${(100 * loss).toFixed(0)}% loss`;
  element("status").textContent = `${game.state} · ${game.error?.message ?? link} · ${frame.count} in view`;

  const columns = Object.entries(frame.components).flatMap(([component, { has, ...fields }]) =>
    Object.entries(Object.keys(fields).length ? fields : { "": has }).map(([field, values]) => ({
      title: field ? `${component}.${field}` : component,
      text: (/** @type {number} */ row) => (has[row] ? String(Math.round(100 * values[row]) / 100) : ""),
    })),
  );
  element("head").replaceChildren(...cells("th", ["Entity", ...columns.map(({ title }) => title)]));
  const others = [...frame.ids].filter((id) => id !== frame.me).sort((a, b) => a - b);
  const rows = [frame.me, ...others].filter(Boolean).slice(0, maxRows);
  element("rows").replaceChildren(
    ...rows.map((id) => {
      const line = Object.assign(document.createElement("tr"), { className: id === frame.me ? "me" : "" });
      line.append(...cells("td", [String(id), ...columns.map(({ text }) => text(frame.row(id)))]));
      return line;
    }),
  );
}

try {
  sessionStorage.playerId ??= `player-${Math.random().toString(36).slice(2, 8)}`;
  const game = await join({ playerId: sessionStorage.playerId });
  document.title = game.name;
  element("name").textContent = game.name;
  element("inputs").append(...game.inputFields().map((field) => control(game, field)));
  setInterval(() => draw(game), refreshMs);
} catch (error) {
  element("status").textContent = `Could not join: ${/** @type {Error} */ (error).message}`;
}
