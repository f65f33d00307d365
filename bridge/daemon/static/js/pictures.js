// Fetching pictures: a few at a time, the most wanted first, and none that has scrolled away meanwhile.

import { Offline, getBlob, pause } from "./api.js";

// In order of urgency. A browser opens six connections, and the photographer's changes must find one free.
const KEPT = { preview: 24, full: 4, faces: 200, thumbnail: 1500 };
const AT_ONCE = 4;
const HEAD_START = 80; // milliseconds that the picture on screen gets, before those ahead compete for the processor
const KINDS = Object.keys(KEPT);

const loaded = Object.fromEntries(KINDS.map((kind) => [kind, new Map()])); // by route, oldest use first
const waiting = new Map(); // by image element: the picture that it is to show
const fetching = new Set();
let [ahead, aheadTimer, retries] = [[], null, 0];

const routeOf = (photo, kind) => `${photo.source ?? "photos"}/${photo.id}/${kind}?v=${photo.digest}`;

/** Put a photo's picture in an image element. Its `data-state` is loading, ready or failed. */
export function show(image, photo, kind) {
  const route = routeOf(photo, kind);
  if (image.dataset.route === route) return image;
  Object.assign(image.dataset, { route, state: "loading" });
  image.removeAttribute("src");
  waiting.set(image, { route, kind, turn: KINDS.indexOf(kind) });
  if (loaded[kind].has(route)) deliver(image);
  else queueMicrotask(pump);
  return image;
}

export function clear(image) {
  waiting.delete(image);
  image.removeAttribute("src");
  Object.assign(image.dataset, { route: "", state: "loading" });
}

/** Pairs of a photo and a kind, in place of the last ones. `soon` goes before the small pictures on screen. */
export function prefetch(soon, later) {
  const listed = (pairs, turn) => pairs.map(([photo, kind]) => ({ route: routeOf(photo, kind), kind, turn }));
  const wanted = [...listed(soon, KINDS.indexOf("faces") - 0.5), ...listed(later, KINDS.length)];
  clearTimeout(aheadTimer);
  ahead = [];
  aheadTimer = setTimeout(() => {
    ahead = wanted;
    // The browser would otherwise decode it only when it is on screen.
    for (const { route, kind } of wanted.slice(0, soon.length))
      loaded[kind]
        .get(route)
        ?.decode()
        .catch(() => {});
    pump();
  }, HEAD_START);
}

/** Ask again for the pictures that were refused: their folder may be back. */
export function retryFailed() {
  retries += 1;
  for (const image of document.querySelectorAll('img[data-state="failed"]')) clear(image);
}

function pump() {
  for (const image of waiting.keys()) if (!image.isConnected) clear(image);
  for (const picture of [...waiting.values(), ...ahead].sort((a, b) => a.turn - b.turn)) {
    // One place is kept for the large picture on screen.
    if (fetching.size >= (picture.turn <= KINDS.indexOf("full") ? AT_ONCE : AT_ONCE - 1)) return;
    if (!fetching.has(picture.route) && !loaded[picture.kind].has(picture.route)) load(picture);
  }
}

async function load({ route, kind }) {
  fetching.add(route);
  const asked = retries; // a refusal that was overtaken by a retry is out of date
  const waiters = () => [...waiting].filter(([, picture]) => picture.route === route).map(([image]) => image);
  try {
    const held = Object.assign(new Image(), { src: URL.createObjectURL(await getBlob(route)) });
    loaded[kind].set(route, held);
    waiters().forEach(deliver);
    for (const [old, { src }] of [...loaded[kind]].slice(0, -KEPT[kind])) {
      loaded[kind].delete(old);
      URL.revokeObjectURL(src);
    }
  } catch (error) {
    if (error instanceof Offline) await pause(1);
    else if (asked === retries) {
      ahead = ahead.filter((picture) => picture.route !== route);
      waiters().forEach((image) => fail(image, error.message));
    }
  }
  fetching.delete(route);
  pump();
}

function deliver(image) {
  const { route, kind } = waiting.get(image);
  const held = loaded[kind].get(route);
  waiting.delete(image);
  loaded[kind].delete(route);
  loaded[kind].set(route, held);
  image.src = held.src;
  image.dataset.state = "ready";
}

function fail(image, message) {
  waiting.delete(image);
  image.dataset.state = "failed";
  image.dispatchEvent(new CustomEvent("refused", { detail: message }));
}
