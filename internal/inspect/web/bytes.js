import { byId, fixed, setText, sum } from "./dom.js";
import { table } from "./table.js";

/** @import { Report } from "./api.js" */

/** @typedef {{name: string, rate: number, isGroup: boolean}} Line */

/** Returns a function that shows where a report's bytes went. */
export function bytesPanel() {
  let total = 0;
  let largest = 0;
  /** @type {import("./table.js").Column<Line>[]} */
  const columns = [
    { title: "Component and field", text: (line) => line.name },
    {
      title: "",
      width: 64,
      share: (l) => l.rate / largest,
      colour: (l) => (l.isGroup ? "var(--good)" : "#2b6b5b"),
    },
    { title: "B/s", width: 52, style: "number", text: (line) => fixed(line.rate) },
    { title: "Share", width: 54, style: "number", text: (line) => `${fixed((100 * line.rate) / total, 1)}%` },
  ];
  const show = table("bytes-table", columns, { minor: (line) => !line.isGroup });

  /** @param {Report} report */
  return ({ Bytes }) => {
    const lines = [...new Set(Bytes.map((item) => item.Group))]
      .map((group) => Bytes.filter((item) => item.Group === group))
      .map((items) => [
        { name: items[0].Group, rate: sum(items.map((item) => item.Rate)), isGroup: true },
        ...items.map((item) => ({ name: item.Name || "value", rate: item.Rate, isGroup: false })),
      ])
      .sort(([a], [b]) => b.rate - a.rate)
      .flat();
    total = sum(Bytes.map((item) => item.Rate));
    largest = Math.max(...lines.map((line) => line.rate));
    setText(byId("bytes-note"), total > 0 ? `mean ${fixed(total)} B/s` : "measuring…");
    show(total > 0 ? lines : []);
  };
}
