// The bottom bar: every decision as a button, for a mouse or a finger.

import { el } from "../dom.js";
import { canUndo, setBucket, setStars, undo } from "../edits.js";
import { icon } from "../icons.js";
import { step, targets } from "../selection.js";
import { isShown, setFilters } from "../shoot.js";
import { current, state, update } from "../state.js";
import { toggleZoom } from "../viewing.js";
import { BUCKET_KEYS, BUCKETS, capital, counted, number } from "../words.js";

const MANY = 50; // photos in one change
const iconButton = (name, title, onclick) => el("button.quiet", { title, "aria-label": title, onclick }, icon(name));

const buckets = Object.entries(BUCKET_KEYS).map(([bucket, key]) =>
  el(
    "button",
    { "data-bucket": bucket, onclick: () => setBucket(bucket) },
    icon(bucket),
    BUCKETS[bucket],
    el("kbd", { "aria-hidden": true }, key),
  ),
);
const stars = [1, 2, 3, 4, 5].map((count) =>
  el("button", { "aria-label": counted(count, "star"), onclick: () => setStars(count) }, "★"),
);
const place = el("span.place");
const saving = el("span.late");
const back = iconButton("undo", "Undo", undo);
const zoom = el("button.quiet", { title: "100% (Z)", onclick: toggleZoom }, "100%");
const collapse = el(
  "button.quiet",
  {
    title: "Collapse the stacks (S)",
    "aria-label": "Best only",
    onclick: () => setFilters({ collapsed: !state.collapsed }),
  },
  icon("stack"),
  el("span.roomy", {}, "Best only"),
);
const panel = iconButton("panel", "Side panel", () => update({ panel: !state.panel }));

export const node = el(
  "footer.toolbar",
  {},
  el(
    "div.row",
    {},
    iconButton("previous", "Previous photo", () => step(-1)),
    iconButton("next", "Next photo", () => step(1)),
    place,
  ),
  el("div.row", {}, el("div.tabs.decide", {}, buckets), el("div.rate", {}, stars)),
  el("div.row.end", {}, saving, back, collapse, zoom, panel),
);

export function draw() {
  const photo = targets().length ? current() : null;
  for (const button of buckets) button.ariaPressed = button.dataset.bucket === photo?.bucket;
  stars.forEach((star, index) => {
    star.ariaPressed = index < photo?.stars;
    star.textContent = index < photo?.stars ? "★" : "☆";
  });
  for (const button of [...buckets, ...stars]) button.disabled = !photo;
  const position = photo && isShown(photo) ? `${number(photo.index + 1)} of ${number(state.shown.length)}` : "";
  place.textContent = state.selected.size > 1 ? `${number(state.selected.size)} selected` : position;
  const { stage, done, total } = state.saving;
  saving.textContent = total > MANY ? `${capital(stage)}… ${Math.floor((100 * done) / total)}%` : "Saving…";
  saving.hidden = !state.unsaved;
  back.disabled = !canUndo();
  zoom.ariaPressed = Boolean(state.zoom);
  collapse.ariaPressed = state.collapsed;
  panel.ariaPressed = state.panel;
}
