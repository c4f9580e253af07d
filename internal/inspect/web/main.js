import { getGame, getReport, getSessions } from "./api.js";
import { bytesPanel } from "./bytes.js";
import { byId, fixed, resize, setText } from "./dom.js";
import { detailPanel, entitiesPanel } from "./entities.js";
import { WorldMap } from "./map.js";
import { Playback } from "./playback.js";
import { playersPanel } from "./players.js";
import { timePanel } from "./time.js";

/** @import { Focus, Report } from "./api.js" */

const POLL_MS = 150;
const REPLAY_POLL_MS = 25;
const LIST_MS = 2000;

const game = await getGame();
const sessions = /** @type {HTMLSelectElement} */ (byId("sessions"));
const pause = byId("pause");

// The fragment keeps what is picked, so that a view can be reloaded or passed on.
const linked = new URLSearchParams(location.hash.slice(1));
/** @type {Focus} */
const focus = { player: linked.get("player") ?? "", entity: linked.get("entity") ?? "" };
let session = linked.get("session") ?? "";
let listedAt = -Infinity;
/** @type {Report | undefined} */
let report;

const linkedTick = Number.parseInt(linked.get("tick") ?? "", 10);
const playback =
  game.Replay && new Playback(game.Replay, game.TickRate, linkedTick >= 0 ? linkedTick : undefined);
document.body.classList.toggle("replay", Boolean(playback));
/** What was last asked of a replay. */
let asked = "";

const map = new WorldMap(game, focus, refocus);
const panels = [
  map.show.bind(map),
  ...(playback ? [] : [timePanel(game), bytesPanel()]),
  playersPanel(game, focus, refocus),
  entitiesPanel(game, focus, refocus),
  detailPanel(game, focus),
];

function render() {
  for (const show of panels) if (report) show(report);
}

/** @param {boolean} paused */
function setPaused(paused) {
  pause.ariaPressed = String(paused);
  setText(pause, paused ? "Resume" : "Pause");
}

/** @param {Partial<Focus>} change */
function refocus(change) {
  // A paused report can explain any of its entities, but only for its own player.
  if ((change.player ?? focus.player) !== focus.player) setPaused(false);
  Object.assign(focus, change);
  link();
  render();
}

function link() {
  const moment = playback && !playback.playing && { tick: String(playback.tick()) };
  const fragment = `#${new URLSearchParams({ session, ...focus, ...moment })}`;
  if (fragment !== location.hash) history.replaceState(null, "", fragment);
}

/** @param {string} id */
function open(id) {
  session = id;
  report = undefined;
  setPaused(false);
  refocus({ player: "", entity: "" });
  map.refit();
}

async function list() {
  const all = await getSessions();
  resize(sessions, "option", all.length).forEach((option, i) => {
    option.setAttribute("value", all[i].ID);
    setText(option, `${all[i].ID} · ${playback ? "replay" : `${all[i].Players} seated`}`);
  });
  if (all.length === 0) throw new Error("No session is open. One opens when a player joins.");
  if (session === "") session = all[0].ID;
  if (!all.some(({ ID }) => ID === session)) open(all[0].ID);
  sessions.value = session;
  listedAt = performance.now();
}

/** @type {(text: string, failed: boolean) => void} */
function setStatus(text, failed) {
  setText(byId("status"), text);
  byId("status").classList.toggle("failed", failed);
  document.querySelector("main")?.classList.toggle("stale", failed);
}

/** Returns how long to wait for the next poll. A hidden or paused page asks nothing, so the server stops measuring. */
async function poll() {
  if (document.hidden || pause.ariaPressed === "true") return POLL_MS;
  try {
    if (performance.now() - listedAt > LIST_MS) await list();
    const query = { ...focus, ...(playback && { tick: String(playback.tick()) }) };
    if (playback && JSON.stringify(query) === asked) {
      link();
      return REPLAY_POLL_MS;
    }
    report = await getReport(session, query);
    asked = JSON.stringify(query);
    setStatus(`tick ${fixed(report.Tick)}`, false);
    render();
    return playback ? REPLAY_POLL_MS : POLL_MS;
  } catch (error) {
    setStatus(
      error instanceof TypeError ? `No answer: ${error.message}` : /** @type {Error} */ (error).message,
      true,
    );
    listedAt = -Infinity;
    asked = "";
    return LIST_MS / 2;
  }
}

setText(byId("game"), game.Name);
sessions.onchange = () => open(sessions.value);
pause.onclick = () => setPaused(pause.ariaPressed !== "true");
for (;;) {
  const wait = await poll();
  await new Promise((resolve) => setTimeout(resolve, wait));
}
