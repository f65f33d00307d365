// The shoot as a grid. Only the rows on screen exist, so its size costs nothing.

import { clamp, el } from "../dom.js";
import { activeFilters } from "../filtering.js";
import { prefetch } from "../pictures.js";
import { isShown } from "../shoot.js";
import { current, state } from "../state.js";
import { drawTiles } from "./tiles.js";

const CAPTION = 48; // pixels under each picture
const ROWS_AHEAD = 6;

const list = el("div.tiles", { role: "listbox", "aria-label": "Photos", "aria-multiselectable": true });
const length = el("div", {}, list);
export const node = el("div.grid", { onscroll: draw, tabindex: 0, role: "group", "aria-label": "Grid" }, length);
export const gridShape = { columns: 1, page: 1 };

let followed = null; // what the scroll position was last made to show
let placed = null; // where the current photo was then

new ResizeObserver(() => node.hidden || draw()).observe(node);

export function draw() {
  const columns = Math.max(2, Math.round(length.clientWidth / state.tileSize));
  const height = Math.round((length.clientWidth / columns) * 0.76) + CAPTION;
  const rows = Math.ceil(node.clientHeight / height);
  Object.assign(gridShape, { columns, page: columns * Math.max(1, rows - 1) });
  length.style.height = `${Math.ceil(state.shown.length / columns) * height}px`;
  follow(columns, height);
  const first = Math.max(0, Math.floor(node.scrollTop / height) - 1);
  const end = (first + rows + 2) * columns;
  Object.assign(list.style, {
    gridTemplateColumns: `repeat(${columns}, 1fr)`,
    gridAutoRows: `${height}px`,
    top: `${first * height}px`,
  });
  drawTiles(list, state.shown.slice(first * columns, end));
  const coming = state.shown.slice(end, end + ROWS_AHEAD * columns).map((photo) => [photo, "thumbnail"]);
  prefetch([], [[current(), "preview"], ...coming]);
}

export function rest() {
  followed = null;
  list.replaceChildren();
}

/** Scroll to the current photo when it or the layout changes, and keep it still when photos arrive above it. */
function follow(columns, height) {
  const photo = current();
  if (!isShown(photo)) return;
  const top = Math.floor(photo.index / columns) * height;
  const layout = [state.shoot, activeFilters(), state.found?.size, state.collapsed, columns].join();
  if (followed?.layout !== layout) node.scrollTop = top - Math.floor(node.clientHeight / height / 2) * height;
  else if (followed.id !== photo.id) node.scrollTop = clamp(node.scrollTop, top + height + 16 - node.clientHeight, top);
  else if (placed !== top) node.scrollTop += top - placed;
  [followed, placed] = [{ layout, id: photo.id }, top];
}
