// The folders that Cullbridge watches.

import { post } from "../api.js";
import { el, redraw } from "../dom.js";
import { state, watch } from "../state.js";
import { cull, isCulling, look } from "../sync.js";
import { counted } from "../words.js";
import { chooser } from "./chooser.js";
import { openDialog } from "./dialog.js";

const STATES = {
  watching: "Watching",
  polling: "Watching",
  offline: "Not there; is its drive plugged in?",
  missing: "Not there. It may have been renamed or moved.",
  added: "Not watched",
};
const list = el("ul.folders");

export function openFolders() {
  look(true);
  const hint =
    "Photos that arrive in a watched folder are culled at once. Removing a folder leaves its files as they are.";
  openDialog("Folders", list, folderForm(), el("p.dim", {}, hint));
}

watch(() => redraw(list, [state.folders, isCulling()], () => state.folders.map(folderRow)));

export const folderForm = () => chooser((path) => change("folders", path));

export function folderRow({ path, state: condition, waiting }) {
  const before = waiting > 0 && `${counted(waiting, "file")} from before, not culled`;
  return el(
    "li",
    {},
    el(
      "div",
      {},
      el("bdi", {}, path),
      el("small", {}, [STATES[condition] ?? condition, before].filter(Boolean).join(" · ")),
    ),
    condition === "added" && el("button", { onclick: () => change("folders", path) }, "Watch"),
    isAway({ state: condition })
      ? el("button", { onclick: () => locate(path) }, "Locate…")
      : el(
          waiting ? "button.primary" : "button",
          { onclick: () => start(path), disabled: isCulling() },
          waiting ? "Cull them" : "Cull again",
        ),
    el("button.quiet", { onclick: () => change("folders/remove", path) }, "Remove"),
  );
}

export const isAway = (folder) => ["missing", "offline"].includes(folder.state);

export function locate(path) {
  async function moveTo(to) {
    await post("folders/locate", { path, to });
    dialog.close();
    await look(true);
  }
  const about = ["Choose the folder that was ", el("bdi", {}, path), ". Its verdicts and your decisions go with it."];
  const dialog = openDialog("Locate the folder", el("p", {}, about), chooser(moveTo, "This is it"));
}

function start(path) {
  list.closest("dialog")?.close(); // it would hide the progress
  return cull(path);
}

async function change(route, path) {
  await post(route, { path });
  await look(true);
}
