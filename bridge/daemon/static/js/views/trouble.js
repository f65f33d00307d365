// The line under the top bar that says when the daemon is away, or could not do something.

import { el, redraw } from "../dom.js";
import { state } from "../state.js";
import { counted } from "../words.js";
import { openDialog } from "./dialog.js";

export const node = el("div.trouble", { role: "alert" });

export function draw() {
  const { problem, failures } = state.status;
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
    return [
      problem && el("p", {}, problem),
      failures.length > 0 && el("p.mild", {}, "Some files could not be culled.", which),
    ];
  });
}

function listFailures(failures) {
  const rows = failures.map(({ path, error }) =>
    el("li", {}, el("div", {}, el("bdi", {}, path), el("small", {}, error))),
  );
  openDialog("Files that could not be culled", el("ul.folders", {}, rows));
}
