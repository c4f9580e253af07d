// The overlay that shows the link, and the sliders and switches that spoil it.

import { onKey } from "../controls.js";
import { byId, make, pen, typed, write } from "../dom.js";

const SAMPLE_MS = 250;
const SAMPLES = 60;
const TIERS = ["poor", "strained", "good"];
/** @type {Record<string, string>} */
const TRANSPORTS = { webtransport: "WebTransport", websocket: "WebSocket" };

/** @param {import("/tickwire.js").Game} game */
export function showNetwork(game) {
  graphStats(game);
  wireSliders(game);
  wireSwitches(game);
  onKey("KeyN", () => byId("network").toggleAttribute("hidden"));
}

/**
 * Adds a graph, and returns a function that takes its next sample.
 * @param {string} title
 * @param {string} color
 * @param {number} top the top of its scale, until a sample passes it
 * @param {(value: number) => string} format
 */
function graph(title, color, top, format) {
  const [width, height] = [200, 40];
  const plot = pen(width, height);
  const reading = make("b");
  const row = make("div", make("small", title), plot.canvas, reading);
  row.className = "graph";
  byId("graphs").append(row);
  /** @type {number[]} */
  const samples = [];

  return (/** @type {number} */ value) => {
    if (samples.unshift(value) > SAMPLES) samples.pop();
    reading.textContent = format(value);
    const scale = (height - 4) / Math.max(top, ...samples);
    const x = (/** @type {number} */ age) => width * (1 - age / (SAMPLES - 1));
    plot.reset();
    Object.assign(plot, { strokeStyle: color, fillStyle: `${color}38`, lineWidth: 2.5, lineJoin: "round" });
    for (const [age, sample] of samples.entries()) plot.lineTo(x(age), height - 2 - sample * scale);
    plot.stroke();
    plot.lineTo(x(samples.length - 1), height);
    plot.lineTo(width, height);
    plot.fill();
  };
}

/** @param {import("/tickwire.js").Game} game */
function graphStats(game) {
  const kilobytes = (/** @type {number} */ bytes) => `${(bytes / 1000).toFixed(1)} kB/s`;
  const rtt = graph("Round trip", "#5cc8ff", 100, (ms) => `${ms.toFixed(0)} ms`);
  const loss = graph("Loss", "#ff5563", 0.1, (share) => `${(100 * share).toFixed(1)}%`);
  const bytesIn = graph("Down", "#c39bff", 8000, kilobytes);
  const bytesOut = graph("Up", "#c39bff", 8000, kilobytes);
  const corrections = graph("Corrections", "#ffc23c", 5, (rate) => `${rate.toFixed(0)}/s`);
  const tier = graph("Tier", "#5fe3a1", TIERS.length - 1, (index) => TIERS[index]);

  // Rates are taken over the last second.
  const history = [{ ...game.stats(), at: performance.now() }];
  const timer = setInterval(() => {
    if (game.state === "closed") return clearInterval(timer);
    const now = { ...game.stats(), at: performance.now() };
    const [then] = history;
    if (history.push(now) > 1000 / SAMPLE_MS) history.shift();
    const rate = (/** @type {"bytesIn" | "bytesOut" | "corrections"} */ counter) =>
      (1000 * Math.max(0, now[counter] - then[counter])) / (now.at - then.at);
    write("link-name", TRANSPORTS[game.transport ?? ""] ?? "");
    rtt(now.rttMs);
    loss(now.loss);
    bytesIn(rate("bytesIn"));
    bytesOut(rate("bytesOut"));
    corrections(rate("corrections"));
    tier(TIERS.indexOf(now.tier));
  }, SAMPLE_MS);
}

/** @param {import("/tickwire.js").Game} game */
function wireSliders(game) {
  /** @param {string} id */
  function read(id) {
    const slider = typed(id, HTMLInputElement);
    slider.previousElementSibling?.replaceChildren(slider.value + slider.dataset.unit);
    return slider.valueAsNumber;
  }
  const apply = () =>
    game.setLink({ delayMs: read("delayMs"), jitterMs: read("jitterMs"), loss: read("loss") / 100 });
  byId("sliders").addEventListener("input", apply);
  apply();
}

/** @param {import("/tickwire.js").Game} game */
function wireSwitches(game) {
  const switches = ["prediction", "interpolation", "outlines"].map((id) => typed(id, HTMLInputElement));
  const [prediction, interpolation] = switches;
  for (const [index, box] of switches.entries()) onKey(`Digit${index + 1}`, () => box.click());
  byId("switches").addEventListener("change", () =>
    game.setDebug({ prediction: prediction.checked, interpolation: interpolation.checked }),
  );
}
