// The photographer's changes. They go to the daemon one at a time, in order, and wait while it is away.

import { Offline, pause, post } from "./api.js";
import { complain, say } from "./notices.js";
import { goTo, leaveIfHidden, selection, step, stepStack, targets } from "./selection.js";
import { guess, isShown, keepers, receive, refreshShoot } from "./shoot.js";
import { current, state, update } from "./state.js";
import { BUCKETS, counted, lastPart, number } from "./words.js";

const UNDO_DEPTH = 200; // as far as the daemon remembers
const [done, undone] = [JSON.parse(sessionStorage.getItem("done") ?? "[]"), []];
let queue = Promise.resolve();

addEventListener("beforeunload", (event) => state.unsaved && event.preventDefault());

addEventListener("pagehide", () => sessionStorage.setItem("done", JSON.stringify(done.slice(-UNDO_DEPTH))));

export const canUndo = () => done.length > 0;

export const setBucket = (bucket, advance) =>
  mark({ action: "bucket", bucket }, BUCKETS[bucket], { bucket, yours: true }, advance);

export const setStars = (stars, advance) =>
  mark({ action: "stars", stars }, counted(stars, "star"), { stars, yours: true }, advance);

export function setLabel(colour, advance) {
  // A second press clears a label, as in Lightroom. Our own label is confirmed instead.
  const label = current()?.yours && current().label === colour ? "" : colour;
  mark({ action: "label", label }, label ? `${label} label` : "no label", { label }, advance);
}

/** Reject the maybes that are left in the current stack, and go to the next. */
export function finishStack() {
  const maybes = state.stacks.get(current()?.stack)?.filter(({ bucket }) => bucket === "maybe") ?? [];
  if (!state.shown.length) return;
  const stack = current().stack;
  mark(
    { action: "bucket", bucket: "reject" },
    BUCKETS.reject,
    { bucket: "reject", yours: true },
    false,
    maybes.map(({ id }) => id),
  );
  if (current().stack === stack) stepStack(1);
}

export const withdraw = () => mark({ action: "withdraw" }, "Cullbridge's verdict", {});

export function chooseBest() {
  if (current()) restack("best", [state.current], `${current().name} as best frame`);
}

/** The selection becomes a stack of its own. With none, the stack is cut before the current frame, in time. */
export function split() {
  const photo = current();
  if (!photo) return;
  const stack = state.stacks.get(photo.stack);
  if (state.selected.size < 2 && stack.length < 2) return say("This photo is already on its own.");
  const inTime = [...state.photos.values()].filter((other) => other.stack === photo.stack);
  const later = inTime[0] === photo ? [photo] : inTime.slice(inTime.indexOf(photo));
  const ids = (state.selected.size > 1 ? selection() : later).map(({ id }) => id);
  restack("split", ids, `a new stack of ${counted(ids.length, "frame")}`);
}

/** The stacks of the selection. With none, the current stack and the one before it. */
export function merge() {
  if (!current()) return;
  const before = state.order[state.stacks.get(current().stack)[0].place - 1];
  const photos = state.selected.size > 1 ? selection() : [before ?? current(), current()];
  const stacks = new Set(photos.map(({ stack }) => stack));
  if (stacks.size < 2) return say("Select photos of two or more stacks to merge them.");
  restack(
    "merge",
    [...stacks].map((stack) => state.stacks.get(stack)[0].id),
    `${stacks.size} stacks merged`,
  );
}

export function setQuota(count, shoot = state.shoot) {
  const words = count === null ? "each photo on its merits" : `keep ${number(count)}`;
  return perform({ route: `shoots/${shoot}/keep`, body: { count }, words, shoot }, async () => {
    if (shoot !== state.shoot) return;
    await refreshShoot();
    const kept = keepers();
    const missed = count !== null && kept !== count;
    const why = kept < count ? "The rest have faults, or you have decided them." : "Your own decisions stand.";
    say(`Keeping ${number(kept)}. ${missed ? why : ""}`);
  });
}

export function undo() {
  enqueue(async () => {
    const change = done.pop();
    if (!change) return say("Nothing to undo.");
    const answer = await send(`edits/${change.edit}/undo`).catch((error) => {
      if (error.status !== 404) done.push(change); // it can be tried again when the drive is back
      throw error;
    });
    take(change, answer);
    undone.push(change);
    returnTo(change);
    say(`Undid: ${change.words}`);
  });
}

export function redo() {
  enqueue(async () => {
    const change = undone.pop();
    if (!change) return say("Nothing to redo.");
    take(change, await record(change));
    returnTo(change);
    say(`Redid: ${change.words}`);
  });
}

function mark(body, words, fields, advance = false, photos = targets()) {
  if (!photos.length) return;
  const subject = photos.length > 1 ? counted(photos.length, "photo") : state.photos.get(photos[0]).name;
  const change = { route: "edits", body: { ...body, photos }, words: `${subject}, ${words}` };
  const wasShown = isShown(current());
  perform(change, () => wasShown && leaveIfHidden(photos), guess(photos, fields));
  if (advance) step(1);
  else if (wasShown) leaveIfHidden(photos);
  if (photos.length > 1) say(change.words);
}

/** For the live view, whose frame need not be in the open shoot. */
export function markFrame({ id, shoot, tile }, body, words) {
  const change = { route: "edits", body: { ...body, photos: [id] }, words: `${tile.name}, ${words}`, shoot, from: id };
  perform(change, () => say(change.words));
}

function restack(action, photos, words) {
  perform({ route: "edits", body: { action, photos }, words }, () => say(`Done: ${words}`));
}

function perform(asked, then, settle) {
  const change = { shoot: state.shoot, from: state.current, ...asked };
  return enqueue(async () => {
    let answer = { tiles: [], failures: [] };
    try {
      answer = await record(change);
      undone.length = 0;
    } finally {
      settle?.();
      take(change, answer);
    }
    await then();
  });
}

async function record(change) {
  const answer = await send(change.route, change.body);
  done.push({ ...change, edit: answer.edit });
  return answer;
}

function take(change, { tiles, failures }) {
  receive(change.shoot === state.shoot ? tiles : []);
  if (!failures.length) return;
  const more = failures.length > 1 ? ` (and ${number(failures.length - 1)} more)` : "";
  complain({ message: `${lastPart(failures[0].path)}: ${failures[0].error}${more}` });
}

function returnTo(change) {
  if (change.body.photos) goTo(state.photos?.get(change.from));
}

function enqueue(work) {
  update({ unsaved: state.unsaved + 1 });
  queue = queue
    .then(work)
    .catch(complain)
    .finally(() => update({ unsaved: state.unsaved - 1 }));
  return queue;
}

async function send(route, body) {
  for (;;) {
    try {
      return await post(route, body);
    } catch (error) {
      if (!(error instanceof Offline)) throw error;
      update({ link: "offline" });
      await pause(1);
    }
  }
}
