// Runs in the arena's page once it has joined, and gives the test a global with which to watch it.

import(`${location.origin}/main.js`).then(
  (
    /** @type {{match: import("../../../examples/arena/web/play.js").Match}} */ { match: { game, world } },
  ) => {
    const CLOSE_METRES = 0.05;
    /** @type {Set<string>} */
    const lines = new Set();

    /** How far the server's newest word of the player is from a place. @param {{x: number, y: number}} place */
    function confirmedFrom({ x, y }) {
      const latest = game.latest();
      const row = latest.row(latest.me);
      return Math.hypot(latest.components.Pos.X[row] - x, latest.components.Pos.Y[row] - y);
    }

    /** How far the camera is from a place. @param {{x: number, y: number}} place */
    const drawnFrom = ({ x, y }) => Math.hypot(world.eye.x - x, world.eye.y - y);

    const probe = {
      game,
      world,
      hitMarkers: 0,
      drawnEarly: Promise.resolve(false),

      /** @param {string} selector */
      text: (selector) => document.querySelector(selector)?.textContent,

      /**
       * Whether a list has ever had this line.
       * @param {string} list
       * @param {string} text
       */
      seen: (list, text) => lines.has(`${list} ${text}`),

      /**
       * @param {number} x
       * @param {number} y
       */
      restsAt: (x, y) =>
        world.me?.velocity.length() === 0 &&
        Math.max(drawnFrom({ x, y }), confirmedFrom({ x, y })) < CLOSE_METRES / 5,

      /**
       * @param {string} selector
       * @param {number} value
       */
      slide(selector, value) {
        const slider = /** @type {HTMLInputElement} */ (document.querySelector(selector));
        slider.valueAsNumber = value;
        slider.dispatchEvent(new Event("input", { bubbles: true }));
      },

      /** Makes drawnEarly tell whether the camera will next move before the server says so. */
      watchStep() {
        const start = world.eye.clone();
        probe.drawnEarly = (async () => {
          while (drawnFrom(start) < CLOSE_METRES) await new Promise(requestAnimationFrame);
          return confirmedFrom(start) < CLOSE_METRES / 5;
        })();
      },
    };

    for (const list of ["#feed", "#lines"]) {
      const element = /** @type {Element} */ (document.querySelector(list));
      new MutationObserver(() => {
        for (const line of element.children) lines.add(`${list} ${line.textContent}`);
      }).observe(element, { childList: true });
    }
    game.on("Flash", () => {
      probe.hitMarkers += document.querySelector("#hit")?.getAnimations().length ?? 0;
    });
    Object.assign(globalThis, { probe });
  },
);
