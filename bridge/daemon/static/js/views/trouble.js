// The line under the top bar that says when the daemon is away, or could not do something.

import { el, redraw } from "../dom.js";
import { state, update } from "../state.js";
import { counted } from "../words.js";
import { openDialog } from "./dialog.js";

export const node = el("div.trouble", { role: "alert" });

const dismissed = new Set();
const keyOf = ({ path, error }) => `${path}: ${error}`;

export function draw() {
  const { problem } = state.status;
  const all = new Map([...state.status.failures, ...state.missed].map((failure) => [keyOf(failure), failure]));
  const failures = [...all.values()].filter((failure) => !dismissed.has(keyOf(failure)));
  const offline = state.link === "offline";
  redraw(node, [offline, offline && state.unsaved, problem, failures], () => {
    if (offline) {
      const waiting =
        state.unsaved > 0 && ` Keep this page open: ${counted(state.unsaved, "change")} will be saved when it is back.`;
      return el(
        "p",
        {},
        "Cullbridge is not answering. Start it again with ",
        el("code", {}, "cullbridge serve"),
        ".",
        waiting,
      );
    }
    const which = el("button.quiet", { onclick: () => listFailures(failures) }, "Show which");
    const dismiss = el("button.quiet", { onclick: () => forget(failures) }, "Dismiss");
    return [
      problem && el("p", {}, problem),
      failures.length > 0 && el("p.mild", {}, "Some files could not be culled.", which, dismiss),
    ];
  });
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
