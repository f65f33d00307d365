// Where the photographer is. It is kept in the address and for the next visit, so a reload loses nothing,
// and the browser's Back goes to the last view, bucket or shoot.

import { get } from "./api.js";
import { openShoot, setFilters } from "./shoot.js";
import { state, update, watch } from "./state.js";

const IN_ADDRESS = ["view", "shoot", "current", "bucket", "reason", "moment"];
const PREFERENCES = ["collapsed", "panel", "tileSize"];
let [timer, step] = [null, null];

const stepNow = () => state.shoot && [state.view, state.shoot, state.bucket].join();
const inAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function restorePlace(views) {
  const known = (view) => (views.includes(view) ? view : "grid");
  const last = JSON.parse(localStorage.getItem("place") ?? "{}");
  const start = location.hash.length > 1 ? inAddress() : last;
  for (const name of PREFERENCES) update({ [name]: last[name] ?? state[name] });
  for (const name of IN_ADDRESS) update({ [name]: start[name] ?? state[name] });
  update({ view: known(state.view) });
  step = stepNow();
  followLink();

  watch(() => {
    if (step && stepNow() && step !== stepNow()) save(true);
    step = stepNow();
    timer ??= setTimeout(save, 400); // browsers limit how often the address may change
  });
  addEventListener("pagehide", () => save());
  addEventListener("popstate", () => {
    if (location.hash.includes("token=")) return;
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    if (inAddress().photo) return followLink();
    const { view, shoot = state.shoot, current, bucket = "", reason = "", moment = "" } = inAddress();
    // Back stays with the photo that was last looked at. A link names its own.
    if (shoot !== state.shoot || !history.state) openShoot(shoot, current).catch(() => {});
    update({ view: known(view), zoom: null, cropping: false });
    setFilters({ bucket, reason, moment });
    step = stepNow();
  });
}

/** An editor's plugin knows a photo, but not its shoot. */
async function followLink() {
  const { photo } = inAddress();
  if (!photo) return;
  const { shoot } = await get(`photos/${encodeURIComponent(photo)}`);
  update({ view: "loupe" });
  await openShoot(shoot, photo);
}

/** Back then closes the dialog. One step serves all the dialogs that are opened from a place. */
export function enterDialog() {
  if (history.state?.dialog) return;
  save(); // the address may still lack the last change
  history.pushState({ dialog: true }, "");
}

function save(isStep = false) {
  clearTimeout(timer);
  timer = null;
  const pairs = (names) => names.map((name) => [name, state[name]]);
  localStorage.setItem("place", JSON.stringify(Object.fromEntries(pairs([...IN_ADDRESS, ...PREFERENCES]))));
  if (location.hash.includes("token=")) return;
  const address = `#${new URLSearchParams(pairs(IN_ADDRESS).filter(([, value]) => value))}`;
  if (isStep) history[history.state?.dialog ? "replaceState" : "pushState"]({}, "", address);
  else if (address !== location.hash || !history.state) history.replaceState(history.state ?? {}, "", address);
}
