// What chromium_test.go has a page do. Each scene resolves to what it saw.

Reflect.set(
  globalThis,
  "scenes",
  import("/tickwire.js").then(({ join }) => {
    /** @param {() => unknown} holds */
    async function until(holds) {
      while (!holds()) await new Promise((resolve) => setTimeout(resolve, 10));
    }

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
