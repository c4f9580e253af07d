/**
 * Returns the element of index.html that has this id and type.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function typed(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new Error(`the page has no ${type.name} #${id}`);
}

/** @param {string} id */
export const byId = (id) => typed(id, HTMLElement);

/**
 * Makes an element. Strings become text nodes, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {(Node | string)[]} children
 */
export function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/**
 * Sets an element's text, and spares the browser a layout if it is the same.
 * @param {string} id
 * @param {string | number} text
 */
export function write(id, text) {
  const element = byId(id);
  if (element.textContent !== String(text)) element.textContent = String(text);
}

/**
 * Fills a bar.
 * @param {string} id
 * @param {number} share from 0 to 1
 */
export function fill(id, share) {
  byId(id).style.setProperty("--share", share.toFixed(2));
}

/**
 * Shows a transparent element for a moment.
 * @param {string} id
 * @param {number} ms
 */
export function blink(id, ms) {
  byId(id).animate({ opacity: [1, 1, 0] }, ms);
}

/**
 * Adds a line that goes away by itself to a list, which keeps only the newest few.
 * @param {string} id
 * @param {HTMLElement} line
 * @param {number} ms
 */
export function post(id, line, ms) {
  const list = byId(id);
  list.append(line);
  if (list.children.length > 6) list.firstElementChild?.remove();
  setTimeout(() => line.remove(), ms);
}

/**
 * Returns the 2D context of a canvas, at this size in pixels.
 * @param {number} width
 * @param {number} height
 */
export function pen(width, height, canvas = make("canvas")) {
  Object.assign(canvas, { width, height });
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}
