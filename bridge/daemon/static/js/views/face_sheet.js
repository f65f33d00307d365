// A sheet of faces with a cursor and a selection, for the People view.

import { clamp, el } from "../dom.js";
import { icon } from "../icons.js";
import { show } from "../pictures.js";
import { state, update } from "../state.js";

export const node = el("div.face-sheet", { role: "listbox", tabindex: 0, "aria-multiselectable": true });

let cards = new Map(); // by item id
let cursor = null;
const selected = new Set();
const pictures = new WeakMap(); // by image: the face that it is to show
const inSight = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries)
    if (isIntersecting) show(target, pictures.get(target), "thumbnail");
});

/** An item is `{id, face: [photo, place], title, note, marks, badge}`. `open` is called on a double click. */
export function draw(label, items, open) {
  const place = Math.max(0, [...cards.keys()].indexOf(cursor));
  const before = cards;
  cards = new Map(items.map((item) => [item.id, filled(before.get(item.id) ?? card(item.id, open), item)]));
  for (const [id, old] of before) if (!cards.has(id)) (inSight.unobserve(old.firstChild), selected.delete(id));
  if (!cards.has(cursor)) cursor = items[Math.min(place, items.length - 1)]?.id ?? null;
  if ([...cards.values()].some((one, index) => node.children[index] !== one) || before.size !== cards.size)
    node.replaceChildren(...cards.values());
  for (const [id, one] of cards) {
    one.setAttribute("aria-selected", selected.has(id));
    one.classList.toggle("current", id === cursor);
  }
  node.hidden = !items.length;
  node.setAttribute("aria-label", label);
  node.setAttribute("aria-activedescendant", cards.get(cursor)?.id ?? "");
}

/** The ids that a command is about: the selection, or else the one under the cursor. */
export const targets = () => [...cards.keys()].filter((id) => (selected.size ? selected.has(id) : id === cursor));
export const hasSelection = () => selected.size > 0;

export function reset(id = cursor) {
  selected.clear();
  cursor = id;
  update();
  requestAnimationFrame(() => cards.get(cursor)?.scrollIntoView({ block: "nearest" }));
}

function toggle(id) {
  if (id && !selected.delete(id)) selected.add(id);
  update();
}

function move(steps) {
  const ids = [...cards.keys()];
  cursor = ids[clamp(ids.indexOf(cursor) + steps, 0, ids.length - 1)] ?? null;
  node.focus({ preventScroll: true });
  cards.get(cursor)?.scrollIntoView({ block: "nearest" });
  update();
}

const columns = () => getComputedStyle(node).gridTemplateColumns.split(" ").length;

export const keys = {
  Left: () => move(-1),
  Right: () => move(1),
  Up: () => move(-columns()),
  Down: () => move(columns()),
  Home: () => move(-Infinity),
  End: () => move(Infinity),
  Space: () => toggle(cursor),
};

function card(id, open) {
  function onclick({ target, ctrlKey, metaKey, shiftKey }) {
    if (ctrlKey || metaKey || shiftKey || target.closest(".tick")) {
      if (!selected.size && cursor !== id && !target.closest(".tick")) selected.add(cursor);
      toggle((cursor = id));
    } else reset(id);
  }
  const tick = el("span.tick", {}, icon("keep"));
  const parts = [el("img", { alt: "" }), el("bdi.name"), el("small"), el("span.key"), tick];
  return el("div", { role: "option", id: `face-${id}`, onclick, ondblclick: open }, parts);
}

function filled(one, { face: [id, place], title, note, marks, badge = "" }) {
  const [image, name, small, key] = one.children;
  const picture = { id, source: `faces/${place}`, digest: state.photos.get(id)?.digest };
  if (JSON.stringify(pictures.get(image)) !== JSON.stringify(picture)) {
    pictures.set(image, picture);
    inSight.unobserve(image);
    inSight.observe(image);
  }
  for (const [part, text] of [[name, title], [small, note], [key, badge]])
    if (part.textContent !== text) part.textContent = text;
  one.dataset.marks = marks;
  return one;
}
