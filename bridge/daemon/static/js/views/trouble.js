// The line under the top bar that says when the daemon is away, or could not do something.

import { el, redraw } from "../dom.js";
import { state, update } from "../state.js";
import { counted, isWithin, lastPart } from "../words.js";
import { openDialog } from "./dialog.js";
import { isAway, locate } from "./folders.js";

export const node = el("div.trouble", { id: "trouble", role: "alert" });

const dismissed = new Set();
const keyOf = ({ path, error }) => `${path}: ${error}`;

export function draw() {
  const { problem } = state.status;
  const failures = state.status.failures.filter((failure) => !dismissed.has(keyOf(failure)));
  const shoot = state.shoots?.find(({ id }) => id === state.shoot);
  const away = shoot && state.folders.find((folder) => isAway(folder) && isWithin(shoot.folder, folder.path));
  const offline = state.link === "offline";
  redraw(node, [offline, offline && state.unsaved, problem, failures, away], () => {
    if (offline) {
      const waiting = ` Keep this page open: ${counted(state.unsaved, "change")} will be saved when it is back.`;
      const again = ["Start it again with ", el("code", {}, "cullbridge serve"), "."];
      return el("p", {}, "Cullbridge is not answering. ", again, state.unsaved > 0 && waiting);
    }
    const which = el("button.quiet", { onclick: () => listFailures(failures) }, "Show which");
    const dismiss = el("button.quiet", { onclick: () => forget(failures) }, "Dismiss");
    return [
      away && folderAway(away),
      problem && el("p", {}, problem),
      failures.length > 0 &&
        el("p.mild", {}, `${counted(failures.length, "file")} could not be culled.`, which, dismiss),
    ];
  });
}

function folderAway({ path, state: condition }) {
  const why = condition === "missing" ? "It may have been renamed or moved." : "Is its drive plugged in?";
  const button = el("button.quiet", { onclick: () => locate(path) }, "Locate it");
  return el("p.mild", {}, "The folder ", el("bdi", {}, lastPart(path)), ` is not there. ${why}`, button);
}

function forget(failures) {
  for (const failure of failures) dismissed.add(keyOf(failure));
  update();
}

function listFailures(failures) {
  const rows = failures.map(({ path, error }) =>
    el("li", {}, el("div", {}, el("bdi", {}, path), el("small", {}, error))),
  );
  openDialog("Files that could not be culled", el("ul.folders", {}, rows));
}
