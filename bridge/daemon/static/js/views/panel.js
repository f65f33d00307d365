// The side panel: why the current photo is where it is, its faces, and its stack.

import { detailsOf } from "../details.js";
import { el, redraw } from "../dom.js";
import { chooseBest, finishStack, merge, split, withdraw } from "../edits.js";
import { setFilters, takenAt } from "../shoot.js";
import { current, state } from "../state.js";
import { BUCKETS, capital, counted, lastPart, offset, time } from "../words.js";
import * as crop from "./crop.js";
import * as faces from "./faces.js";
import { bucketMark, starMarks } from "./marks.js";
import { showLike } from "./topics.js";

const verdict = el("section.verdict");
const stack = el("section.stack");
export const node = el("aside.panel", { "aria-label": "About this photo" }, verdict, faces.node, crop.node, stack);

export function draw() {
  const photo = current();
  const [size, several] = [state.stacks.get(photo.stack).length, state.selected.size > 1];
  const maybes = state.stacks.get(photo.stack).filter(({ bucket }) => bucket === "maybe").length;
  const details = detailsOf(photo);
  redraw(verdict, [photo, details?.files, state.cameras, state.clocks, state.meanings], () => drawVerdict(photo, details));
  redraw(stack, [photo.rank, size, several, maybes], () => drawStack(photo, size, several, maybes));
  faces.draw();
  crop.draw();
}

function drawVerdict(photo, details) {
  const partners = new Set(details?.files.slice(1).map((path) => `+ ${lastPart(path).split(".").at(-1)}`));
  const moved = state.clocks[photo.camera];
  return [
    el(
      "h2",
      { title: details?.files.join("\n") },
      el("bdi", {}, photo.name),
      el("small", {}, [...partners, time(takenAt(photo))].filter(Boolean).join(" · ")),
    ),
    state.cameras.length > 1 && el("small", {}, photo.camera, moved ? `, its clock moved by ${offset(moved)}` : ""),
    el(
      "p.standing",
      { "data-bucket": photo.bucket },
      bucketMark(photo),
      el("b", {}, BUCKETS[photo.bucket], photo.highlight && photo.bucket === "keep" && ", a highlight"),
      starMarks(photo),
    ),
    (photo.yours || photo.marked) &&
      el(
        "p.whose",
        {},
        whose(photo),
        el("button.quiet", { onclick: withdraw, title: "Take back your marks (Backspace)" }, "Reset"),
      ),
    photo.bucket === "spare" && !photo.yours && el("p.dim", {}, "You need not decide on this one."),
    el(
      "ul.reasons",
      {},
      photo.reasons.map((reason) => el("li", {}, capital(reason))),
    ),
    el("p.moments", {}, photo.moments.map(momentButton)),
  ];
}

function whose({ yours, ours, bucket }) {
  if (!yours) return "Marked by you.";
  return ours === bucket ? "You agreed with Cullbridge." : `Your choice. Cullbridge said ${ours}.`;
}

const momentButton = (moment) =>
  el("button", { title: "Show all photos of this moment", onclick: () => setFilters({ moment }) }, capital(moment));

function drawStack({ rank }, size, several, maybes) {
  const button = (text, title, onclick, disabled) => el("button", { title, onclick, disabled }, text);
  return [
    el(
      "h3",
      {},
      size === 1 ? "On its own" : rank <= 1 ? `Best of a stack of ${size}` : `Number ${rank} in a stack of ${size}`,
    ),
    el(
      "div.actions",
      {},
      button("Make best frame", "Shift+S", chooseBest, rank <= 1),
      button(
        several ? "Split these off" : "Split here",
        "This frame and the later ones, or the selection, become a stack (Ctrl+Shift+G)",
        split,
        size === 1 && !several,
      ),
      button(several ? "Merge stacks" : "Merge previous", "Ctrl+G", merge),
      size > 1 && maybes > 0 && button(`Reject ${counted(maybes, "maybe")}`, "Done with this stack (D)", finishStack),
      button("More like this", "M", () => showLike(current())),
    ),
  ];
}
