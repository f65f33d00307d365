// The crop that beats the whole frame, when there is one.

import { getBlob } from "../api.js";
import { cropOf } from "../details.js";
import { el } from "../dom.js";
import { say } from "../notices.js";
import { current, state } from "../state.js";
import { toggleCrop } from "../viewing.js";

const showing = el("button", { title: "R", onclick: toggleCrop }, "Show crop");
const exporting = el(
  "button",
  { title: "Save a JPEG; the original is not changed", onclick: exportCrop },
  "Export crop",
);
export const node = el(
  "section.offer",
  {},
  el("h3", {}, "A crop beats the whole frame"),
  el("div.actions", {}, showing, exporting),
);

export function draw() {
  node.hidden = !cropOf(current());
  showing.ariaPressed = state.cropping;
}

export async function exportCrop() {
  const crop = current() && cropOf(current());
  if (!crop) return say("No crop beats the whole frame.");
  if (exporting.disabled) return;
  exporting.disabled = true;
  const picture = await getBlob(`photos/${state.current}/crops/0`).finally(() => (exporting.disabled = false));
  const href = URL.createObjectURL(picture);
  el("a", { href, download: crop.file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
