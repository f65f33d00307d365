// The slider for how many to keep.

import { clamp, el } from "../dom.js";
import { setQuota } from "../edits.js";
import { keepers } from "../shoot.js";
import { state, update } from "../state.js";
import { openCoverage } from "./coverage.js";

const SECONDS_OF_REST = 0.5; // each arrow key on the slider is a change, and only the last is meant

const slider = el("input", { type: "range", min: 0, "aria-label": "How many to keep", oninput: slide, onchange: ask });
export const amount = el("input", {
  type: "number",
  min: 0,
  "aria-label": "Number to keep",
  oninput: slide,
  onchange: ask,
});
const auto = el("button.quiet", { title: "Judge each photo on its merits", onclick: () => setQuota(null) }, "Auto");
const covered = el("button.quiet", { title: "What the keepers cover", onclick: openCoverage }, "Coverage");
const share = el("span.share");
export const node = el("div.row.end.quota", {}, el("span", {}, "Keep"), slider, amount, share, auto, covered);

let [wanted, timer, due] = [null, null, null];

// Any other key comes after the change, so that Undo takes back this one.
addEventListener(
  "keydown",
  ({ target, ctrlKey, metaKey }) => (ctrlKey || metaKey || !node.contains(target)) && due?.(),
  true,
);

export function draw() {
  auto.ariaPressed = state.quota === null;
  slider.max = amount.max = state.order.length;
  slider.value = wanted ?? keepers();
  // Writing even the same number would unselect it, and the next digit would be added to it.
  const isTyping = wanted !== null && document.activeElement === amount;
  if (!isTyping && amount.value !== String(wanted ?? keepers())) amount.value = wanted ?? keepers();
  share.textContent = slider.ariaBusy ? "…" : `${Math.round((100 * slider.value) / state.order.length)}%`;
}

function slide({ target }) {
  clearTimeout(timer);
  due = null;
  wanted = target.value;
  update();
}

function ask({ target }) {
  const count = target.value === "" ? keepers() : clamp(Math.round(target.value), 0, state.order.length);
  wanted = count === keepers() ? null : count;
  update();
  if (wanted === null) return;
  const { shoot } = state;
  due = async () => {
    clearTimeout(timer);
    due = null;
    slider.ariaBusy = true;
    await setQuota(count, shoot);
    slider.ariaBusy = null;
    if (wanted === count) wanted = null;
    update();
  };
  clearTimeout(timer);
  timer = setTimeout(due, SECONDS_OF_REST * 1000);
}
