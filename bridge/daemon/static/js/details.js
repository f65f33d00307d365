// What tiles leave out, fetched when it is first looked at: a photo's faces and files, and its offered crop.

import { get, pause } from "./api.js";
import { state, update } from "./state.js";

const KEPT = 300;
const answers = new Map(); // by route

/** The last answer, or undefined before the first. A new `version` asks again, and the page redraws when it comes. */
function remembered(route, version) {
  const known = answers.get(route);
  if (known?.version !== version) {
    const entry = { version, answer: known?.answer };
    answers.set(route, entry);
    if (answers.size > KEPT) answers.delete(answers.keys().next().value);
    get(route).then(
      (answer) => Object.assign(entry, { answer }) && update(),
      () => pause(5).then(() => (entry.version = null)),
    );
  }
  return answers.get(route).answer;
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
