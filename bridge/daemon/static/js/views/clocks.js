// Fixing a camera's clock by picking two frames of one moment.

import { post } from "../api.js";
import { el } from "../dom.js";
import { show } from "../pictures.js";
import { counted, day, time } from "../words.js";
import { field, form } from "./fields.js";

const UNITS = { year: 365 * 86400, day: 86400, hour: 3600, minute: 60, second: 1 };

/** Such as "moved 1 hour 20 seconds later". */
export function shift(seconds) {
  let rest = Math.abs(Math.round(seconds));
  const parts = Object.entries(UNITS).flatMap(([unit, length]) => {
    const count = Math.floor(rest / length);
    rest %= length;
    return count ? [counted(count, unit)] : [];
  });
  return parts.length ? `moved ${parts.join(" ")} ${seconds > 0 ? "later" : "earlier"}` : "left as they are";
}

/** Null unless these shoots have two cameras. `change(route, body, words)` carries the fix out. */
export function clockForm({ cameras: spans }, shoot, change) {
  const inThis = (span) => Number(span.shoot === shoot);
  const busiest = spans.toSorted((a, b) => b.photos - a.photos);
  const [here] = busiest.filter(inThis);
  const [other] = busiest.filter(({ camera }) => camera !== here?.camera).sort((a, b) => inThis(b) - inThis(a));
  if (!here || !other) return null;
  // A camera that has lost its date goes back to the year it was made.
  const yearsApart = Math.abs(here.first - other.first) > UNITS.year;
  const trusted = (yearsApart ? here.first > other.first : here.photos >= other.photos) ? [here, other] : [other, here];
  const [right, wrong] = ["The camera whose clock is right", "The camera to correct"].map((label, index) =>
    side(label, spans, trusted[index], () => choose(index), describe)
  );
  const result = el("p", { role: "status" });
  const button = el("button.primary", { disabled: true }, "These show one moment");
  const asked = () => JSON.stringify({ right: right.span(), wrong: wrong.span() }, ["right", "wrong", "shoot", "camera"]);

  /** Naming the other side's camera swaps the two. */
  function choose(index) {
    const [mine, theirs] = index ? [wrong, right] : [right, wrong];
    if (mine.span().camera === theirs.span().camera) theirs.choose(trusted[index]);
    [trusted[0], trusted[1]] = [right.span(), wrong.span()];
    load();
  }

  async function load() {
    const request = asked();
    button.disabled = true;
    const answer = await post("clocks/pair", JSON.parse(request)).catch((error) => error);
    if (request !== asked()) return;
    if (answer instanceof Error) return (result.textContent = answer.message);
    right.offer(answer.right, answer.likely?.[0]);
    wrong.offer(answer.wrong, answer.likely?.[1]);
    describe();
  }

  function describe() {
    const moved = shift(right.frame().taken - wrong.frame().taken);
    button.disabled = false;
    result.textContent = `For this job, the times of the ${wrong.span().camera || "second camera"} will be ${moved}.`;
  }

  load();
  return form(
    () =>
      change("clocks/fix", { right: right.frame().id, wrong: wrong.frame().id }, "The clock is fixed for this job."),
    el("div.pair", {}, right.node, wrong.node),
    result,
    el("div.row", {}, button, el("small", {}, "No file is changed.")),
  );
}

function side(label, spans, chosen, cameraChanged, frameChanged) {
  const name = ({ camera, first, photos }) => `${camera || "Unknown"} · ${day(first)} · ${counted(photos, "photo")}`;
  const cameras = el(
    "select",
    { onchange: cameraChanged },
    spans.map((span) => el("option", { selected: span === chosen }, name(span))),
  );
  const picture = el("img", { alt: "" });
  const caption = el("small");
  const oninput = () => (draw(), frameChanged());
  const slider = el("input", { type: "range", min: 0, max: 0, "aria-label": `${label}: frame`, oninput });
  let frames = [];
  const frame = () => frames[slider.value];

  function draw() {
    show(picture, frame(), "thumbnail");
    caption.textContent = slider.ariaValueText = `${frame().name} · ${day(frame().taken)} ${time(frame().taken)}`;
  }

  return {
    node: el("div.frame-picker", {}, field(label, cameras), picture, slider, caption),
    frame,
    span: () => spans[cameras.selectedIndex],
    choose: (span) => (cameras.selectedIndex = spans.indexOf(span)),
    offer(offered, likely) {
      frames = offered;
      slider.max = frames.length - 1;
      slider.value = Math.max(0, frames.findIndex(({ id }) => id === likely));
      draw();
    },
  };
}
