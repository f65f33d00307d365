// The photographer's changes. They go to the daemon one at a time, in order, and wait while it is away.
// A key names its photos when it is pressed. Whatever depends on their stars, bucket or stack is worked out when the
// change's turn comes, since an earlier one may still alter them.

import { get, post } from "./api.js";
import { clamp } from "./dom.js";
import { complain, say } from "./notices.js";
import { goTo, leaveIfHidden, moveOn, selection, stepStack, targets } from "./selection.js";
import { guess, isShown, keepers, receive, saved } from "./shoot.js";
import { current, state, update } from "./state.js";
import { untilAnswered } from "./sync.js";
import { BUCKETS, counted, lastPart, number } from "./words.js";

const UNDO_DEPTH = 200; // as far as the daemon remembers
const [done, undone] = [JSON.parse(sessionStorage.getItem("done") ?? "[]"), []];
let queue = Promise.resolve();

addEventListener("beforeunload", (event) => state.unsaved && event.preventDefault());

addEventListener("pagehide", () => sessionStorage.setItem("done", JSON.stringify(done.slice(-UNDO_DEPTH))));

export const canUndo = () => done.length > 0;
export const whenSaved = () => queue;

/** What a mark makes of a photo, as far as the page can tell before the daemon answers. */
const decided = (bucket) => (bucket ? { bucket, yours: true } : {});
const latest = (photo) => saved(photo.id) ?? photo; // another shoot may have been opened meanwhile

export const setBucket = (bucket, advance) =>
  mark(() => [{ action: "bucket", bucket }, BUCKETS[bucket]], decided(bucket), { advance });

const starring = (stars) => [{ action: "stars", stars }, counted(stars, "star")];

export const setStars = (stars, advance) =>
  mark(() => starring(stars), { stars, ...decided(state.meanings.stars[stars]) }, { advance });

export function addStars(more) {
  const photo = current();
  if (photo) mark(() => starring(clamp(latest(photo).stars + more, 0, 5)), {});
}

export function setLabel(colour, advance) {
  const photo = current();
  if (!photo) return;
  // A second press clears a label, as in Lightroom. Our own label is confirmed instead.
  const after = ({ label, yours }) => (label === colour && (yours || !state.meanings.label[colour]) ? "" : colour);
  function labelling() {
    const label = after(latest(photo));
    return [{ action: "label", label }, label ? `${label} label` : "no label"];
  }
  mark(labelling, { label: after(photo), ...decided(state.meanings.label[after(photo)]) }, { advance });
}

/** Reject the frames of this stack that are shown as maybes, if they still are by then, and go to the next stack. */
export function finishStack() {
  const photo = current();
  if (!photo || !state.shown.length) return;
  const maybes = state.stacks.get(photo.stack).filter(({ bucket }) => bucket === "maybe");
  function rejecting() {
    const left = maybes.map(latest).filter(({ bucket, stack }) => bucket === "maybe" && stack === latest(photo).stack);
    return [{ action: "bucket", bucket: "reject" }, BUCKETS.reject, left];
  }
  mark(rejecting, decided("reject"), { photos: maybes });
  if (current().stack === photo.stack) stepStack(1);
}

/** What was chosen on this page goes first, which leaves the bucket as it is if an editor's mark decides it. */
export function withdraw() {
  const photo = current();
  if (!photo) return;
  const remark = () => latest(photo).yours && say("Your editor's marks still stand. Reset again to take them back.");
  mark(() => [{ action: "withdraw" }, "Cullbridge's verdict"], {}, { then: remark });
}

export function chooseBest() {
  const photo = current();
  if (!photo) return;
  restack("best", () => [[photo], `${photo.name} as best frame`], guess([photo.id], { rank: 0, bucket: "keep" }));
}

/** The selection becomes a stack of its own. With none, the stack is cut before the current frame, in time. */
export function split() {
  const [photo, selected] = [current(), selection()];
  if (!photo) return;
  restack("split", () => {
    const inTime = [...(state.photos?.values() ?? [])].filter(({ stack }) => stack === latest(photo).stack);
    if (selected.length < 2 && inTime.length < 2) return say("This photo is already on its own.");
    const cut = inTime.findIndex(({ id }) => id === photo.id);
    const photos = selected.length > 1 ? selected : cut ? inTime.slice(cut) : [photo];
    return [photos, `a new stack of ${counted(photos.length, "frame")}`];
  });
}

/** The stacks of the selection. With none, the current stack and the one before it. */
export function merge() {
  const [photo, selected] = [current(), selection()];
  if (!photo) return;
  restack("merge", () => {
    const before = state.order[state.stacks.get(latest(photo).stack)?.[0].place - 1];
    const photos = selected.length > 1 ? selected : [before ?? photo, photo];
    const stacks = new Map(photos.map((one) => [latest(one).stack, one]));
    if (stacks.size < 2) return say("Select photos of two or more stacks to merge them.");
    return [[...stacks.values()], `${stacks.size} stacks merged`];
  });
}

export function setQuota(count, shoot = state.shoot) {
  const words = count === null ? "each photo on its merits" : `keep ${number(count)}`;
  return perform(
    () => ({ route: `shoots/${shoot}/keep`, body: { count }, words, shoot }),
    () => {
      if (shoot !== state.shoot) return;
      update({ quota: count });
      const kept = keepers();
      const missed = count !== null && kept !== count;
      const why = kept < count ? "The rest have faults, or you have decided them." : "Your own decisions stand.";
      const report = ({ coverage = [] }) =>
        shoot === state.shoot && kept === keepers() &&
        say([`Keeping ${number(kept)}.`, missed && why, ...coverage].filter(Boolean).join(" "));
      get(`shoots/${shoot}/coverage`).then(report, report); // the next change need not wait for it
    },
  );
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
    returnTo(change);
    if (!answer.undone && change.body.photos)
      return say(`Nothing to take back for “${change.words}”. It was already so, or has been changed since.`);
    undone.push(change);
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

/** `plan()` gives the request, its words, and perhaps fewer photos. `fields` are shown until it has been answered. */
function mark(plan, fields, { advance = false, then = null, photos = targeted() } = {}) {
  if (!photos.length) return;
  const [ids, wasShown] = [idsOf(photos), isShown(current())];
  function change() {
    const [body, what, these = photos] = plan();
    const words = `${these.length > 1 ? counted(these.length, "photo") : these[0]?.name}, ${what}`;
    if (these.length > 1) say(words);
    return these.length && { route: "edits", body: { ...body, photos: idsOf(these) }, words };
  }
  perform(change, () => (then?.(), wasShown && leaveIfHidden(ids)), guess(ids, fields));
  if (advance) moveOn();
  else if (wasShown) leaveIfHidden(ids);
}

const targeted = () => targets().map((id) => state.photos.get(id));
const idsOf = (photos) => photos.map(({ id }) => id);

/** For the live view, whose frame need not be in the open shoot. */
export function markFrame({ id, shoot, tile }, body, words) {
  const change = { route: "edits", body: { ...body, photos: [id] }, words: `${tile.name}, ${words}`, shoot, from: id };
  return perform(
    () => change,
    () => say(change.words),
  );
}

/** `plan()` gives the photos and the words, or nothing. */
function restack(action, plan, settle) {
  function change() {
    const [photos, words] = plan() ?? [];
    return photos && { route: "edits", body: { action, photos: idsOf(photos) }, words };
  }
  perform(change, ({ words }) => say(`Done: ${words}`), settle);
}

function perform(plan, then, settle) {
  const change = { shoot: state.shoot, from: state.current };
  return enqueue(async () => {
    let answer = { tiles: [], failures: [] };
    try {
      const planned = plan();
      if (!planned) return;
      answer = await record(Object.assign(change, planned));
      undone.length = 0;
    } finally {
      settle?.();
      take(change, answer);
    }
    await then(change);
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

const send = (route, body) => untilAnswered(() => post(route, body));
