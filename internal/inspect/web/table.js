import { byId, onActivate, resize, setText } from "./dom.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string} [text]
 * @property {number} [width] In pixels; columns without one share the rest.
 * @property {"number" | "wrap"} [style]
 * @property {(row: Row) => number} [share] Draws a bar, from 0 to 1.
 * @property {(row: Row) => string} [colour] Of the bar, or else of the text.
 * @property {(row: Row) => number} [rank] Lets a click on the title sort by it, the highest first.
 */

/**
 * @template Row
 * @typedef {object} Options
 * @property {(row: Row) => void} [pick]
 * @property {(row: Row) => boolean} [picked]
 * @property {(row: Row) => boolean} [minor]
 */

/**
 * Returns a function that shows rows in a table, reusing its elements.
 * @template Row
 * @param {string} id
 * @param {Column<Row>[]} columns
 * @param {Options<Row>} [options]
 * @returns {(rows: Row[]) => void}
 */
export function table(id, columns, { pick, picked, minor } = {}) {
  const element = /** @type {HTMLTableElement} */ (byId(id));
  const titles = resize(element.createTHead().insertRow(), "th", columns.length);
  const body = element.createTBody();
  /** @type {Column<Row> | undefined} */
  let sorted;

  columns.forEach((column, i) => {
    setText(titles[i], column.title);
    titles[i].className = column.style ?? "";
    titles[i].style.width = column.width ? `${column.width}px` : "";
    if (!column.rank) return;
    onActivate(titles[i], () => {
      sorted = sorted === column ? undefined : column;
      for (const title of titles) title.ariaSort = sorted && title === titles[i] ? "descending" : null;
    });
  });

  return (given) => {
    const rank = sorted?.rank;
    const rows = rank ? given.toSorted((a, b) => rank(b) - rank(a)) : given;
    element.hidden = rows.length === 0;
    resize(body, "tr", rows.length).forEach((line, i) => {
      const row = rows[i];
      line.classList.toggle("minor", minor?.(row) ?? false);
      line.ariaCurrent = picked?.(row) ? "true" : null;
      if (pick) onActivate(line, () => pick(row));
      for (const [j, cell] of resize(line, "td", columns.length).entries()) fill(cell, columns[j], row);
    });
  };
}

/**
 * @template Row
 * @param {HTMLElement} cell
 * @param {Column<Row>} column
 * @param {Row} row
 */
function fill(cell, { text, style, share, colour }, row) {
  setText(cell, text?.(row) ?? "");
  cell.className = share ? "bar" : `${style ?? ""} ${colour ? "tinted" : ""}`;
  if (colour) cell.style.setProperty("--colour", colour(row));
  if (share) cell.style.setProperty("--share", `${100 * share(row)}%`);
}
