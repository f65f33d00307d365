// The bar of filters, and the slider for how many to keep.

import { clamp, el, redraw } from "../dom.js";
import { setQuota } from "../edits.js";
import { icon } from "../icons.js";
import { passes, setFilters } from "../shoot.js";
import { state, update } from "../state.js";
import { BUCKETS, FAULTS, number } from "../words.js";

const REASONS = { "": "Any reason", ...FAULTS, yours: "Decided by you", undecided: "Not decided by you" };
const SECONDS_OF_REST = 0.5; // each arrow key on the slider is a change, and only the last is meant

const buckets = el("div.tabs", { role: "group", "aria-label": "Bucket" });
const done = ({ key, target }) => key === "Enter" && target.blur();
const reasons = el("select", { "aria-label": "Reason", onchange: () => setFilters({ reason: reasons.value }) });
const find = el("input.find", {
  type: "search",
  placeholder: "Find name",
  "aria-label": "Find by name",
  oninput: () => setFilters({ name: find.value }),
  onkeydown: done,
});
const collapse = el(
  "button.quiet",
  { title: "Collapse the stacks (S)", onclick: () => setFilters({ collapsed: !state.collapsed }) },
  icon("stack"),
  "Best only",
);
const slider = el("input", { type: "range", min: 0, "aria-label": "How many to keep", oninput: slide, onchange: ask });
const amount = el("input", {
  type: "number",
  min: 0,
  "aria-label": "Number to keep",
  oninput: slide,
  onchange: ask,
  onkeydown: done,
});
const auto = el("button.quiet", { title: "Judge each photo on its merits", onclick: () => setQuota(null) }, "Auto");
const share = el("span.share");

export const node = el(
  "div.filters",
  {},
  buckets,
  reasons,
  find,
  collapse,
  el("div.row.end.quota", {}, el("span", {}, "Keep"), slider, amount, share, auto),
);

export const fields = { reasons, find, amount };

let [counted, kept, wanted, timer] = [null, 0, null, null];

export function draw() {
  if (counted !== state.order) recount();
  if (find.value !== state.name) find.value = state.name;
  collapse.ariaPressed = state.collapsed;
  auto.ariaPressed = state.quota === null;
  slider.max = amount.max = state.order.length;
  slider.value = wanted ?? kept;
  if (wanted === null || document.activeElement !== amount) amount.value = wanted ?? kept;
  share.textContent = slider.ariaBusy ? "…" : `${Math.round((100 * slider.value) / state.order.length)}%`;
}

function recount() {
  const cameras = [...new Set(state.order.map(({ camera }) => camera))].filter(Boolean).map((name) => [name, name]);
  const count = (bucket, reason) => state.order.filter((photo) => passes(photo, bucket, reason)).length;
  const tabs = Object.entries({ "": "All", ...BUCKETS }).map(([bucket, name]) => [
    bucket,
    name,
    count(bucket, state.reason),
  ]);
  redraw(buckets, [tabs, state.bucket], () =>
    tabs.map(([bucket, name, photos]) =>
      el(
        "button",
        { "data-bucket": bucket, "aria-pressed": bucket === state.bucket, onclick: () => setFilters({ bucket }) },
        bucket && icon(bucket),
        name,
        el("small", {}, number(photos)),
      ),
    ),
  );
  const options = [...Object.entries(REASONS), ...(cameras.length > 1 ? cameras : [])].map(([value, name]) => [
    value,
    value ? `${name} (${number(count(state.bucket, value))})` : name,
  ]);
  redraw(reasons, options, () => options.map(([value, name]) => el("option", { value }, name)));
  reasons.value = state.reason;
  [counted, kept] = [state.order, state.order.filter(({ bucket }) => bucket === "keep").length];
}

function slide({ target }) {
  clearTimeout(timer);
  wanted = target.value;
  update();
}

function ask({ target }) {
  const count = target.value === "" ? kept : clamp(Math.round(target.value), 0, state.order.length);
  wanted = count === kept ? null : count;
  update();
  if (wanted === null) return;
  timer = setTimeout(async () => {
    slider.ariaBusy = true;
    await setQuota(count);
    slider.ariaBusy = null;
    if (wanted === count) wanted = null;
    update();
  }, SECONDS_OF_REST * 1000);
}
