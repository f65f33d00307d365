// What tiles leave out, fetched when it is first looked at: a photo's faces and files, and its offered crop.

import { get, pause } from "./api.js";
import { state, update } from "./state.js";

const KEPT = 300;
const AT_ONCE = 2; // a held arrow key passes more photos than the daemon can describe
const answers = new Map(); // by route
let asking = 0;

/** The last answer, or undefined before the first. A new `version` asks again, and the page redraws when it comes. */
function remembered(route, version) {
  const known = answers.get(route);
  if (known?.version !== version && asking < AT_ONCE) ask(route, { version, answer: known?.answer });
  return known?.answer;
}

async function ask(route, entry) {
  answers.set(route, entry);
  if (answers.size > KEPT) answers.delete(answers.keys().next().value);
  asking += 1;
  try {
    entry.answer = await get(route);
  } catch {
    pause(5).then(() => (entry.version = null));
  }
  asking -= 1;
  update();
}

export function detailsOf(photo) {
  const version = state.stacks.get(photo.stack).map(({ id, rank, digest }) => id + rank + digest);
  return remembered(`stacks/${photo.stack}`, version.join())?.photos.find(({ id }) => id === photo.id);
}

export const cropOf = (photo) => remembered(`photos/${photo.id}/crops`, photo.digest)?.crops[0];

/** Where 100% opens: between the eyes of the same person throughout a stack. */
export function focusPoint(row) {
  const face = row?.faces.filter(({ bystander }) => !bystander).sort((a, b) => a.person - b.person)[0];
  return face ? eyesOf(face) : { x: 0.5, y: 0.5 };
}

export const eyesOf = ({ box: [left, top, right, bottom] }) => ({
  x: (left + right) / 2,
  y: top + (bottom - top) * 0.4,
});
