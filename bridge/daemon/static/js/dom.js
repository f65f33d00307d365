// Building elements. Text only ever becomes a text node, so a file name cannot be markup.

/** `el("button.quiet", {onclick}, "Text")`. Children that are null or false are left out. */
export function el(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (key.startsWith("aria-")) node.setAttribute(key, value);
    else if (value !== false && value != null) node.setAttribute(key, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

const drawn = new WeakMap();

/** Replace a node's children, unless they were built from the same values. */
export function redraw(node, values, build) {
  const key = JSON.stringify(values);
  if (drawn.get(node) === key) return;
  drawn.set(node, key);
  const focused = controls(node).indexOf(document.activeElement);
  node.replaceChildren(...present([build()]));
  controls(node)[focused]?.focus();
}

/** A list's choices, from pairs of a value and its text. */
export const options = (pairs, chosen) =>
  pairs.map(([value, text]) => el("option", { value, selected: value === chosen }, text));
export const drawOptions = (list, pairs) => redraw(list, pairs, () => options(pairs));

/** Make these the node's children without moving those that stay: a moved element loses its touch or drag. */
export function arrangeChildren(node, children) {
  const staying = new Set(children);
  for (const child of [...node.children]) if (!staying.has(child)) child.remove();
  children.forEach((child, index) => node.children[index] === child || node.insertBefore(child, node.children[index]));
}

export function fullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen?.();
}

export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);
const controls = (node) => [...node.querySelectorAll("button, input, select")];
