// The loupe, the comparison and the survey: one, two or more large pictures that zoom and pan together.

import { cropOf, detailsOf, focusPoint } from "../details.js";
import { arrangeChildren, clamp, el, redraw } from "../dom.js";
import { prefetch } from "../pictures.js";
import { goTo, selection, step } from "../selection.js";
import { neighbour } from "../shoot.js";
import { current, state, update } from "../state.js";
import { zoomTo } from "../viewing.js";
import { capital } from "../words.js";
import { bucketMark, faultMarks, highlightMark, shortName, starMarks } from "./marks.js";
import { Viewer } from "./viewer.js";

const MOST_IN_SURVEY = 12;

export const node = el("div.panes");
const panes = [];
let [followed, direction] = [null, 1];
let challenger = null; // the frame last set against its stack's best

new ResizeObserver(() => node.hidden || layOut()).observe(node);

export function draw() {
  const photos = chosen();
  while (panes.length < photos.length) panes.push(newPane());
  panes.length = photos.length;
  arrangeChildren(
    node,
    panes.map((pane) => pane.node),
  );
  node.classList.toggle("several", photos.length > 1);
  photos.forEach((photo, index) => drawPane(panes[index], photo));
  layOut();
  lookAhead();
}

function lookAhead() {
  if (followed && current().place !== followed.place) direction = Math.sign(current().place - followed.place);
  followed = current();
  const [next, ...others] = [1, 2, -1, 3, 4].map((steps) => neighbour(current(), steps * direction));
  // Comparing the next frame needs the best of its stack too.
  const beside = state.view === "loupe" ? [] : state.stacks.get(next.stack).slice(0, 2);
  const soon = [next, ...beside].map((photo) => [photo, "preview"]);
  if (state.zoom) soon.push([next, "full"]);
  const faces = detailsOf(next)?.faces.length ? [[next, "faces"]] : [];
  prefetch(soon, [...faces, ...others.map((photo) => [photo, "preview"])]);
}

export function rest() {
  panes.length = 0;
  node.replaceChildren();
}

function chosen() {
  const photo = current();
  if (state.view === "loupe") return [photo];
  const group = state.selected.size > 1 && state.selected.has(photo.id) ? selection() : state.stacks.get(photo.stack);
  if (state.view === "survey") {
    const first = clamp(group.indexOf(photo) - MOST_IN_SURVEY + 1, 0, group.length);
    return group.slice(first, first + MOST_IN_SURVEY);
  }
  if (group.length === 1) return [...new Set([photo, neighbour(photo, 1)])];
  if (photo !== group[0]) challenger = photo.id;
  return [group[0], group.slice(1).find(({ id }) => id === challenger) ?? group[1]];
}

function newPane() {
  const away = ({ x, y }) => ({ x: x - pane.focus.x, y: y - pane.focus.y });
  const activate = () => goTo(state.photos.get(pane.id), { keepSelection: true });
  const viewer = new Viewer({
    tap: (point) => (pane.id === state.current ? zoomTo(state.zoom ? null : away(point)) : activate()),
    pan: (point) => update({ zoom: away(point) }),
    swipe: step,
    reshape: () => queueMicrotask(layOut),
  });
  const caption = el("figcaption", { onclick: activate });
  const pane = { viewer, caption, node: el("figure.pane", {}, viewer.node, caption) };
  return pane;
}

function drawPane(pane, photo) {
  const focus = focusPoint(detailsOf(photo));
  Object.assign(pane, { id: photo.id, focus });
  const centre = state.zoom && { x: focus.x + state.zoom.x, y: focus.y + state.zoom.y };
  pane.viewer.show(photo, centre, state.cropping && cropOf(photo)?.box);
  pane.node.classList.toggle("current", photo.id === state.current);
  const best = photo.rank <= 1 && state.stacks.get(photo.stack).length > 1;
  const { name, bucket, yours, stars, label, reasons, highlight } = photo;
  redraw(pane.caption, [name, bucket, yours, stars, label, reasons, highlight, best], () => [
    bucketMark(photo),
    shortName(photo, name),
    faultMarks(photo),
    highlightMark(photo),
    starMarks(photo),
    best && el("span.badge", {}, "Best"),
    el("span.why", {}, capital(reasons.join("; "))),
  ]);
}

/** The number of columns that shows the pictures largest. */
function layOut() {
  const aspect = panes[0]?.viewer.aspect;
  const size = (columns) =>
    Math.min(node.clientWidth / columns, (node.clientHeight / Math.ceil(panes.length / columns) - 32) * aspect);
  const columns = panes
    .map((_, index) => index + 1)
    .reduce((best, other) => (size(other) > size(best) ? other : best), 1);
  node.style.gridTemplateColumns = `repeat(${columns}, minmax(0, 1fr))`;
}
