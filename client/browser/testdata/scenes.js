// What chromium_test.go has a page do. Each scene resolves to what it saw.

Reflect.set(
  globalThis,
  "scenes",
  import("/tickwire.js").then(({ join, live }) => {
    /** @param {() => unknown} holds */
    async function until(holds) {
      while (!holds()) await new Promise((resolve) => setTimeout(resolve, 10));
    }

    /** @type {import("../tickwire.js").Game[]} */
    let partners = [];
    /** @type {WebSocket[]} */
    const sockets = [];
    globalThis.WebSocket = new Proxy(WebSocket, {
      construct(Real, [url]) {
        sockets.unshift(new Real(url));
        return sockets[0];
      },
    });

    return {
      async readTable() {
        await until(() => document.querySelector("tr.me"));
        return Array.from(document.querySelectorAll("th"), (cell) => cell.textContent);
      },

      async rejoin() {
        const game = await join({ playerId: "ann" });
        const { me } = game.frame();
        /** @type {string[]} */
        const seen = [game.transport];
        game.onState((state) => seen.push(state));
        game.on("Said", ({ Text }) => seen.push(Text));
        game.setLink({ loss: 1 });
        await until(() => game.state === "reconnecting");
        game.setLink({ loss: 0 });
        await until(() => game.state === "playing");
        game.send("Say", { Text: "back" });
        await until(() => seen.includes("back") && game.frame().me);
        seen.push(game.frame().me === me ? "same entity" : "another entity");
        await join({ playerId: "ann" });
        await until(() => game.state === "closed");
        return [...seen, game.error?.message];
      },

      async teleport() {
        const game = await join({ playerId: "traveller" });
        const { sessionId } = game.placement;
        await join({ playerId: "usher" });
        await until(() => game.placement.sessionId !== sessionId && game.state !== "reconnecting");
        const heard = new Promise((resolve) => game.on("Said", ({ Text }) => resolve(Text)));
        game.send("Say", { Text: "arrived" });
        return [game.state, await heard];
      },

      /** Returns the state of a connection after the one that it replaced, which never heard of that, has closed. */
      async closeUnawares() {
        const old = await join({ playerId: "dan" });
        old.setLink({ loss: 1 });
        const newer = await join({ playerId: "dan" });
        const pause = () => new Promise((resolve) => setTimeout(resolve, 600));
        await pause();
        old.close();
        await pause();
        return [newer.state];
      },

      /** Says, for each setting, whether Go read the clock as it started. */
      async timeDevice() {
        const seen = [];
        for (const skipDevice of [false, true]) {
          const now = performance.now.bind(performance);
          let timed = false;
          performance.now = () => {
            timed ||= Reflect.has(globalThis, "tickwireHost") && /valueCall/.test(new Error().stack ?? "");
            return now();
          };
          (await join({ playerId: `eve-${skipDevice}`, skipDevice })).close();
          performance.now = now;
          seen.push(timed ? "timed" : "not timed");
        }
        return seen;
      },

      async fallBack() {
        // As where UDP is blocked: the session neither opens nor fails.
        const never = new Promise(() => {});
        const datagrams = { readable: new ReadableStream(), writable: new WritableStream() };
        Reflect.set(
          globalThis,
          "WebTransport",
          class {
            ready = never;
            closed = never;
            datagrams = datagrams;
            close() {}
          },
        );
        return [(await join({ playerId: "bob" })).transport];
      },

      /**
       * Waits for a party, gives up once, and then plays with it. A later scene goes on with `partners`.
       * @param {"webtransport" | "websocket"} transport
       */
      async joinAsParty(transport) {
        const party = [`${transport}-1`, `${transport}-2`];
        /** @type {string[]} */
        const seen = [];
        const impatience = new AbortController();
        const onWait = (/** @type {string} */ what) => impatience.abort(new Error(`tired of the ${what}`));
        await join({ playerId: party[0], party, onWait, signal: impatience.signal }).catch((error) =>
          seen.push(error.message),
        );
        await join({ playerId: party[0], credential: "none" }).catch((error) =>
          seen.push(String(error.status)),
        );
        partners = await Promise.all(party.map((playerId) => join({ playerId, party, transport })));
        const [first, second] = partners.map((game) => game.placement.sessionId);
        partners.pop()?.close();
        return [...seen, String(first === second), String(await live(first ?? ""))];
      },

      /**
       * Returns the longest time without a packet, and then what else happened.
       * @param {"hangs up" | "goes silent"} how the edge dies
       */
      async outliveEdge(how) {
        const [game] = partners;
        /** @type {string[]} */
        const seen = [];
        game.on("Said", ({ Text }) => seen.push(Text));
        let [bytes, heardAt, gap] = [0, performance.now(), 0];
        const watch = setInterval(() => {
          if (game.stats().bytesIn === bytes) return;
          gap = Math.max(gap, performance.now() - heardAt);
          [bytes, heardAt] = [game.stats().bytesIn, performance.now()];
        }, 5);
        if (how === "hangs up") await fetch("/kill", { method: "POST" });
        else for (const socket of sockets) Object.assign(socket, { onmessage: null, send() {} });
        game.send("Say", { Text: "still here" });
        await until(() => seen.length > 0);
        await new Promise((resolve) => setTimeout(resolve, 20));
        clearInterval(watch);
        game.close();
        return [`${Math.round(gap)} ms`, ...seen, `${game.stats().resumes} resumes`, game.state];
      },

      async idle() {
        for (let i = 0; i < 120; i++) await new Promise(requestAnimationFrame);
        return [];
      },

      /** Joins with all that a page listens to. Then playFrames runs and shoots, and returns the mean rows. */
      async play() {
        const game = await join({ playerId: "cat" });
        for (const event of ["Flash", "Kill", "Said"]) game.on(event, () => {});
        for (const replica of ["scoreboard", "round"]) game.listen(replica, () => {});
        /** @param {number} count */
        const playFrames = async (count) => {
          let rows = 0;
          for (let i = 0; i < count; i++) {
            const now = await new Promise(requestAnimationFrame);
            game.setInput({ Forward: 1, Yaw: now / 1000, Rifle: true });
            rows += game.frame().count;
          }
          return rows / count;
        };
        Reflect.set(globalThis, "playFrames", playFrames);
        return [];
      },
    };
  }),
);
