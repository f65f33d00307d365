// The current photo, and the photos that a command acts on.

import { activeFilters } from "./filtering.js";
import { say } from "./notices.js";
import { isShown, neighbour } from "./shoot.js";
import { current, state, update } from "./state.js";

let anchor = null; // where a range starts

export function goTo(photo, { range = false, toggle = false, keepSelection = false } = {}) {
  if (!photo) return;
  let selected = keepSelection ? state.selected : new Set();
  if (range) {
    const from = state.selected.size && state.photos.has(anchor) ? state.photos.get(anchor) : (current() ?? photo);
    const [first, last] = [from.place, photo.place].sort((a, b) => a - b);
    anchor = from.id;
    selected = new Set(state.shown.filter(({ place }) => place >= first && place <= last).map(({ id }) => id));
  } else if (toggle) {
    selected = new Set(targets());
    anchor = photo.id;
    if (selected.size > 1 && selected.delete(photo.id)) photo = state.photos.get([...selected].at(-1));
    else selected.add(photo.id);
  }
  // In another stack the last place looked at means nothing, so 100% starts at the eyes again.
  const zoom = state.zoom && (photo.stack === current()?.stack ? state.zoom : { x: 0, y: 0 });
  update({ current: photo.id, selected, zoom });
}

/** The arrows. Compare and Survey show a whole stack whatever the filters, so there they go through that stack. */
export function step(steps, options) {
  const stack = state.stacks.get(current()?.stack) ?? [];
  const inStack = ["compare", "survey"].includes(state.view) && stack.length > 1 && state.selected.size < 2;
  if (!inStack || Math.abs(steps) > 1 || !(activeFilters() || state.collapsed)) return moveOn(steps, options);
  const next = stack[stack.indexOf(current()) + steps];
  if (next) goTo(next);
  else if (steps > 0) say("The last frame of this stack. ↓ goes to the next.");
  else say("The best frame of this stack. ↑ goes back one.");
}

/** To another of the photos that pass the filters. */
export function moveOn(steps = 1, options = {}) {
  if (!current()) return;
  if (state.view === "grid" || state.selected.size < 2) return goTo(neighbour(current(), steps), options);
  const chosen = selection();
  goTo(chosen.at((chosen.indexOf(current()) + Math.sign(steps)) % chosen.length), { keepSelection: true });
}

export function stepStack(direction) {
  const photo = current();
  if (!photo) return;
  const others = state.shown.filter((other) => other.stack !== photo.stack);
  const found =
    direction > 0 ? others.find((o) => o.place > photo.place) : others.findLast((o) => o.place < photo.place);
  if (found) goTo(state.stacks.get(found.stack).find(isShown));
}

/** To the next maybe that the photographer has not marked, round the end. Spares need no decision. */
export function stepUndecided(direction) {
  const left = state.shown.filter(({ bucket, yours }) => bucket === "maybe" && !yours);
  if (!left.length) return say("Nothing here is left to decide.");
  if (direction < 0) left.reverse();
  goTo(left.find(({ place }) => (place - current().place) * direction > 0) ?? left[0]);
}

export const selection = () => state.order.filter(({ id }) => state.selected.has(id));
export const selectAll = () => update({ selected: new Set(state.shown.map(({ id }) => id)) });
export const selectNone = () => update({ selected: new Set() });

/** As in Lightroom, only the grid marks a whole selection. */
export function targets() {
  if (state.view === "grid" && state.selected.size) return [...state.selected];
  const photo = current();
  return photo && (isShown(photo) || state.view !== "grid") && state.shown.length ? [photo.id] : [];
}

/** When their own change takes the current photo out of the filter, the next one takes its place. */
export function leaveIfHidden(ids) {
  const photo = current();
  if (photo && ids.includes(photo.id) && !isShown(photo)) goTo(neighbour(photo, 1));
}
