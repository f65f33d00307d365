// The open shoot: its tiles, their order, and the filters.

import { get } from "./api.js";
import { NO_FILTERS, filter } from "./filtering.js";
import { current, state, update } from "./state.js";
import { isWithin } from "./words.js";

const byName = new Intl.Collator("en", { numeric: true }).compare;
const guesses = new Map(); // by photo: what the page shows while a change is on its way, and how many are
let confirmed = new Map();
let inTime = null; // the ids of the confirmed tiles in the order of taking, until that changes
let cursor = null;
let clocksFrom = 0; // how many photos the clocks were compared by

export async function openShoot(shoot, photo = null) {
  if (shoot !== state.shoot) {
    [confirmed, cursor, inTime] = [new Map(), null, null];
    // A camera, a moment or a name from the last shoot would hide all of this one.
    const reason = state.cameras.includes(state.reason) ? "" : state.reason;
    update({ ...NO_FILTERS, reason, bucket: state.bucket });
    update({ shoot, photos: null, stacks: new Map(), order: [], shown: [], current: photo });
  }
  update({ selected: new Set(), zoom: null });
  if (shoot) await refreshShoot();
  if (!state.photos?.has(photo)) return;
  update({ current: photo });
  if (!isShown(current())) setFilters({ ...NO_FILTERS, collapsed: false });
}

export async function refreshShoot(whole = false) {
  const opened = confirmed;
  const since = whole || cursor === null || clocksAreDue() ? "" : `?since=${cursor}`;
  const answer = await get(`shoots/${state.shoot}/tiles${since}`);
  if (opened !== confirmed) return;
  const present = new Set(answer.tiles.map((tile) => tile.id));
  for (const id of answer.whole ? [...confirmed.keys()] : answer.left) if (!present.has(id)) confirmed.delete(id);
  cursor = answer.cursor;
  if (answer.whole) [clocksFrom, inTime] = [answer.tiles.length, null];
  update({ quota: answer.quota, clocks: answer.clocks ?? state.clocks, meanings: answer.meanings ?? state.meanings });
  if (answer.whole || answer.tiles.length || answer.left.length) receive(answer.tiles);
  if (clocksAreDue()) await refreshShoot();
}

/** Only the whole shoot comes with its clocks, and another card may show how far they are apart. */
const clocksAreDue = () => confirmed.size > 1.1 * clocksFrom && state.cameras.length > 1;

/** A photo as the daemon last gave it, without the changes that are on their way. */
export const saved = (id) => confirmed.get(id);

/** Answers can overtake each other, so the higher change number wins. */
export function receive(tiles) {
  for (const tile of tiles) {
    const known = confirmed.get(tile.id);
    if (known?.change > tile.change) continue;
    if (known?.taken !== tile.taken || known.name !== tile.name) inTime = null;
    confirmed.set(tile.id, nameSpares(tile));
  }
  arrange();
}

/** To the API a spare is a kind of maybe. On the page it is a bucket of its own. */
export function nameSpares(tile) {
  if (tile.spare) tile.bucket = "spare";
  if (tile.ours_spare) tile.ours = "spare";
  return tile;
}

/** Show a change at once. Call the result when the daemon has answered, whatever it said. */
export function guess(ids, fields) {
  for (const id of ids) {
    const earlier = guesses.get(id);
    guesses.set(id, { fields: { ...earlier?.fields, ...fields }, count: (earlier?.count ?? 0) + 1 });
  }
  arrange();
  return () => ids.forEach((id) => --guesses.get(id).count || guesses.delete(id));
}

export function setFilters(filters) {
  update({ ...filters, selected: new Set() });
  arrange();
  const photo = current();
  if (!photo || isShown(photo)) return;
  const mate = state.stacks.get(photo.stack).find(isShown);
  update({ current: (mate ?? (state.collapsed ? neighbour(photo, 1) : null) ?? state.shown[0] ?? photo).id });
}

/** Show only the photos with these `ids`, under a `label` that can be dismissed. Null shows the others again. */
export function setSubset(owner, subset) {
  const { [owner]: _old, ...subsets } = state.subsets;
  if (subset) subsets[owner] = { ...subset, ids: new Set(subset.ids) };
  setFilters({ subsets });
}

export const sizeOf = ({ keep, maybe, reject }) => keep + maybe + reject;
/** A folder may hold several shoots, of which some are one stray photo. */
export const largestIn = (path) =>
  state.shoots?.filter(({ folder }) => isWithin(folder, path)).sort((a, b) => sizeOf(b) - sizeOf(a))[0];
/** Of a folder that has been culled. It may be one camera's part of a shoot in a folder above it. */
export const shootOf = (path) =>
  largestIn(path) ??
    state.shoots?.filter(({ folder }) => isWithin(path, folder)).sort((a, b) => b.folder.length - a.folder.length)[0];
export const keepers = () => state.order.filter(({ bucket }) => bucket === "keep").length;
export const isShown = (photo) => photo.index >= 0;

/** The shown photo `steps` away, or the last one on the way there. The photo itself need not be shown. */
export function neighbour(photo, steps) {
  const { shown } = state;
  let index = photo.index;
  if (!isShown(photo)) {
    const after = shown.findIndex((other) => other.place > photo.place);
    index = (after < 0 ? shown.length : after) - (steps > 0 ? 1 : 0);
  }
  return shown[Math.max(0, Math.min(shown.length - 1, index + steps))];
}

export const takenAt = ({ taken, camera }) => (taken === null ? null : taken + (state.clocks[camera] ?? 0));

/** A photo that has lost its time follows the one before it by name. */
function inOrderOfTaking(tiles) {
  if (tiles.some(({ taken }) => taken === null)) tiles.sort((a, b) => byName(a.name, b.name));
  let last = 0;
  const timed = tiles.map((tile) => ({ tile, time: (last = takenAt(tile) ?? last) }));
  return timed.sort((a, b) => a.time - b.time || byName(a.tile.name, b.tile.name)).map(({ tile }) => tile.id);
}

function arrange() {
  if (cursor === null) return;
  const place = current()?.place ?? 0;
  const [photos, stacks, cameras, moments] = [new Map(), new Map(), new Set(), new Set()];
  if (inTime?.length !== confirmed.size) inTime = inOrderOfTaking([...confirmed.values()]);
  for (const id of inTime) {
    const tile = confirmed.get(id);
    if (tile.camera) cameras.add(tile.camera);
    for (const moment of tile.moments) moments.add(moment);
    const photo = guesses.has(tile.id) ? { ...tile, ...guesses.get(tile.id).fields } : tile;
    photos.set(photo.id, photo);
    if (!stacks.has(photo.stack)) stacks.set(photo.stack, []);
    stacks.get(photo.stack).push(photo);
  }
  const [order, shown, passes] = [[], [], filter()];
  for (const stack of stacks.values()) {
    const first = shown.length;
    for (const photo of stack.sort((a, b) => a.rank - b.rank)) {
      // A collapsed stack hides no keeper.
      const folded = state.collapsed && shown.length > first && photo.bucket !== "keep";
      photo.place = order.push(photo) - 1;
      photo.index = !folded && passes(photo) ? shown.push(photo) - 1 : -1;
    }
  }
  const staying = photos.get(state.current) ?? shown.find((photo) => photo.place >= place) ?? shown.at(-1);
  const selected = new Set([...state.selected].filter((id) => photos.get(id)?.index >= 0));
  update({ cameras: [...cameras], moments: [...moments] });
  update({ photos, stacks, order, shown, selected, current: staying?.id ?? null });
}
