// Changing how photos are looked at.

import { cropOf } from "./details.js";
import { say } from "./notices.js";
import { current, state, update } from "./state.js";

export function setView(view) {
  const selected = view === "loupe" ? new Set() : state.selected;
  update({ view, selected, cropping: false, zoom: ["loupe", "compare"].includes(view) ? state.zoom : null });
}

/** `zoom` as in the state. The grid has no 100%, so it opens the loupe. */
export function zoomTo(zoom) {
  if (state.view === "grid") setView("loupe");
  update({ zoom, cropping: false });
}

export function toggleZoom(key) {
  if (state.view === "grid" && key === "Space") setView("loupe");
  else zoomTo(state.zoom ? null : { x: 0, y: 0 });
}

export function toggleCrop() {
  if (state.cropping) return update({ cropping: false });
  if (!current() || !cropOf(current())) return say("No crop beats the whole frame.");
  setView("loupe");
  update({ cropping: true, zoom: null });
}

export const openSlideshow = () => open("/slideshow", "slideshow");
