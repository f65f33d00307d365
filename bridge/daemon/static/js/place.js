// Where the photographer is. It is kept in the address and for the next visit, so a reload loses nothing.

import { state, update, watch } from "./state.js";

const IN_ADDRESS = ["view", "shoot", "current", "bucket", "reason"];
const PREFERENCES = ["collapsed", "panel", "tileSize"];
let timer;

export function restorePlace(views) {
  const last = JSON.parse(localStorage.getItem("place") ?? "{}");
  const address = new URLSearchParams(location.hash.slice(1));
  for (const name of PREFERENCES) update({ [name]: last[name] ?? state[name] });
  for (const name of IN_ADDRESS) update({ [name]: (address.size ? address.get(name) : last[name]) ?? state[name] });
  if (!views.includes(state.view)) update({ view: "grid" });
  // Browsers limit how often the address may change.
  watch(() => (timer ??= setTimeout(save, 400)));
  addEventListener("pagehide", save);
}

function save() {
  timer = null;
  const pairs = (names) => names.map((name) => [name, state[name]]);
  const address = `#${new URLSearchParams(pairs(IN_ADDRESS).filter(([, value]) => value))}`;
  if (address !== location.hash && !location.hash.includes("token=")) history.replaceState(null, "", address);
  localStorage.setItem("place", JSON.stringify(Object.fromEntries(pairs([...IN_ADDRESS, ...PREFERENCES]))));
}
