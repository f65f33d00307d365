// The photos around the current one, under the loupe.

import { el } from "../dom.js";
import { isShown, neighbour } from "../shoot.js";
import { current, state } from "../state.js";
import { drawTiles } from "./tiles.js";

const WIDTH = 104; // of a tile, in pixels

const list = el("div.tiles", { role: "listbox", "aria-label": "Photos", "aria-orientation": "horizontal" });
const length = el("div", {}, list);
const onwheel = ({ deltaY }) => (node.scrollLeft += deltaY);
export const node = el(
  "div.filmstrip",
  { onscroll: draw, onwheel, tabindex: 0, role: "group", "aria-label": "Filmstrip" },
  length,
);

let followed = null;

export function draw() {
  const { index } = isShown(current()) ? current() : neighbour(current(), 1);
  length.style.width = `${state.shown.length * WIDTH}px`;
  if (followed !== index) node.scrollLeft = (index + 0.5) * WIDTH - node.clientWidth / 2;
  followed = index;
  const first = Math.max(0, Math.floor(node.scrollLeft / WIDTH) - 1);
  Object.assign(list.style, { gridAutoColumns: `${WIDTH}px`, left: `${first * WIDTH}px` });
  drawTiles(list, state.shown.slice(first, first + Math.ceil(node.clientWidth / WIDTH) + 3));
}

export function rest() {
  followed = null;
  list.replaceChildren();
}
