/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Every string reaches the page through here, as text. Equal text is left alone, so that a selection survives.
 * @type {(node: Node, text: string) => void}
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Gives a parent exactly so many children, keeping those that it has, and returns them.
 * @type {(parent: Element, tag: string, count: number) => HTMLElement[]}
 */
export function resize(parent, tag, count) {
  while (parent.children.length > count) parent.lastElementChild?.remove();
  while (parent.children.length < count) parent.append(document.createElement(tag));
  return /** @type {HTMLElement[]} */ ([...parent.children]);
}

/** @type {(element: HTMLElement, act: () => void) => void} */
export function onActivate(element, act) {
  element.tabIndex = 0;
  element.onclick = act;
  element.onkeydown = (event) => event.key === "Enter" && act();
}

/** Returns a colour of the style sheet. @param {string} name */
export const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @type {(value: number, digits?: number) => string} */
export const fixed = (value, digits = 0) =>
  digits === 0 ? Math.round(value).toLocaleString("en") : value.toFixed(digits);
