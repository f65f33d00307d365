// Face close-ups: a row for each person and a column for each frame of the stack, with eye and focus marks.

import { detailsOf, eyesOf, focusPoint } from "../details.js";
import { clamp, el, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { show } from "../pictures.js";
import { goTo } from "../selection.js";
import { current, state, update } from "../state.js";
import { zoomTo } from "../viewing.js";
import { bucketMark, shortName } from "./marks.js";

// The least focus for each mark: where culling calls a face soft, and plainly blurred.
const FOCUS = [
  [0.37, "good", "sharp"],
  [0.22, "doubtful", "a little soft"],
  [0, "bad", "blurred"],
];
const EYES = { open: ["open", "good"], closed: ["eyes", "unknown"], unknown: ["maybe", "unknown"] };
const EYES_IN_WORDS = {
  open: "Eyes open",
  closed: "Eyes lowered or closed, which is no fault here",
  unknown: "Eyes not clear",
};
const SMALL_GROUP = 4;
const FRAMES_AT_ONCE = 12; // a burst can be hundreds long

const table = el("div.faces", { tabindex: 0, role: "group", "aria-label": "Faces in each frame" });
export const node = el("section.people", { tabindex: 0, "aria-label": "Faces" }, el("h3", {}, "Faces"), table);

let followed = null;

// A turned tablet gives the faces another size.
addEventListener("resize", () => {
  followed = null;
  update();
});

export function draw() {
  const stack = state.stacks.get(current().stack);
  const first = Math.floor(stack.indexOf(current()) / FRAMES_AT_ONCE) * FRAMES_AT_ONCE;
  const frames = [stack[0], ...stack.slice(Math.max(1, first - 1), first + FRAMES_AT_ONCE + 1)].map((photo) => ({
    photo,
    row: detailsOf(photo),
  }));
  const people = peopleOf(frames);
  node.hidden = !people.length;
  redraw(
    table,
    frames.map(({ photo, row }) => [photo.id, row?.faces]),
    () => frames.map((frame) => column(frame, people)),
  );
  table.dataset.across = facesAcross(frames.length, people.length);
  table.classList.toggle("alone", frames.length === 1);
  [...table.children].forEach((column, index) => {
    const { photo } = frames[index];
    column.classList.toggle("current", photo.id === state.current);
    redraw(column.firstChild, [photo.bucket, photo.yours], () => [bucketMark(photo), shortName(photo)]);
  });
  const shown = table.querySelector(".current");
  // The first column stays in view, and the current one comes to lie beside it.
  if (followed === shown) return;
  followed = shown;
  table.scrollLeft = ([...table.children].indexOf(shown) - 1) * shown.offsetWidth;
  const named = shown.querySelector(".named")?.getBoundingClientRect();
  const room = node.getBoundingClientRect();
  if (named) node.scrollTop += clamp(0, named.bottom - room.bottom + 4, named.top - room.top - 4);
}

/** Those who count, from left to right. A large group does not fit, so whoever closes their eyes comes first. */
function peopleOf(frames) {
  const faces = frames.flatMap(({ row }) => row?.faces ?? []).filter(({ bystander }) => !bystander);
  const everyone = faces.map(({ person }) => person);
  const blinkers = faces.filter(({ blinking }) => blinking).map(({ person }) => person);
  return [...new Set(new Set(everyone).size > SMALL_GROUP ? [...blinkers, ...everyone] : everyone)];
}

function facesAcross(frames, people) {
  if (frames === 1) return people > SMALL_GROUP ? 3 : 2;
  return people >= SMALL_GROUP ? 4 : Math.min(frames, 3);
}

function column({ photo, row }, people) {
  const cells = people.map((person) => {
    const index = row?.faces.findIndex((face) => face.person === person) ?? -1;
    return index < 0 ? el("div.face.absent", { title: "Not seen in this frame" }) : closeUp(photo, row, index);
  });
  return el("div.frame", {}, el("p", { onclick: () => goTo(state.photos.get(photo.id)) }), cells);
}

function closeUp(photo, row, index) {
  const face = row.faces[index];
  // Closed eyes are no fault in a kiss or a laugh, so only those that the reason names are marked as one.
  const [eyes, seen] = face.blinking ? ["eyes", "bad"] : EYES[face.eyes];
  const [, grade, focus] = face.focus === null ? [] : FOCUS.find(([least]) => face.focus >= least);
  const picture = show(el("img", { alt: "", draggable: "false" }), photo, "faces");
  picture.style.objectPosition = `${(100 * index) / Math.max(1, row.faces.length - 1)}% 0`;
  function onclick() {
    const zooms = photo.id === state.current || state.zoom;
    const [point, main] = [eyesOf(face), focusPoint(row)];
    goTo(state.photos.get(photo.id));
    if (zooms) zoomTo({ x: point.x - main.x, y: point.y - main.y });
  }
  const title = [face.blinking ? "Eyes closed" : EYES_IN_WORDS[face.eyes], focus].filter(Boolean).join(", ");
  const marks = el(
    "span.signs",
    {},
    el(`span.${seen}`, {}, icon(eyes)),
    focus && el(`span.${grade}`, {}, icon("focus")),
  );
  return el(
    face.blinking ? "button.face.named" : "button.face",
    { title, "aria-label": `${photo.name}: ${title}`, "data-person": face.person, tabindex: -1, onclick },
    picture,
    marks,
  );
}
