// The top bar: the shoot, the views, and the progress of what the daemon is doing.

import { post } from "../api.js";
import { drawOptions, el, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { openShoot, sizeOf } from "../shoot.js";
import { state } from "../state.js";
import { setView } from "../viewing.js";
import { capital, counted, day, number } from "../words.js";
import { openExport } from "./export.js";
import { openFolders } from "./folders.js";
import { openIngest } from "./ingest.js";
import { openLearn } from "./learn.js";
import { openSettings } from "./settings.js";
import { openShoots } from "./shoots.js";

export const VIEWS = { grid: "G", loupe: "E", compare: "C", survey: "N", people: "W", topics: "T", live: "L" };

const shoots = el("select.shoots", { "aria-label": "Shoot", onchange: () => openShoot(shoots.value) });
const tabs = Object.entries(VIEWS).map(([view, key]) =>
  el("button", { value: view, title: `${capital(view)} (${key})`, onclick: () => setView(view) }, capital(view)),
);
const editShoot = el(
  "button.quiet",
  { onclick: openShoots, title: "Rename, merge, split or set a clock" },
  "Edit shoot",
);
const exporting = el("button.quiet", { onclick: openExport, title: "Copy photos to a folder (Shift+E)" }, "Export");
const progress = el("div.progress");
export const keys = el("button.quiet", { title: "The keys (?)", "aria-label": "Keys" }, "?");

export const node = el(
  "header.top",
  {},
  el("div.row", {}, el("h1", {}, "Cullbridge"), shoots, editShoot),
  el("nav.tabs", { "aria-label": "Views" }, tabs),
  el(
    "div.row.end",
    {},
    progress,
    el("button.quiet", { onclick: openIngest, title: "Copy cards (Shift+I)" }, "Cards"),
    exporting,
    el("button.quiet", { onclick: openFolders, title: "Watched folders (O)" }, "Folders"),
    el("button.quiet", { onclick: openLearn, title: "Learn from my choices" }, "Learn"),
    el("button.quiet", { onclick: openSettings, title: "Settings (,)", "aria-label": "Settings" }, icon("settings")),
    keys,
  ),
);

export function draw() {
  const names = (state.shoots ?? []).map((shoot) => [
    shoot.id,
    [shoot.name, day(shoot.start), counted(sizeOf(shoot), "photo")].filter(Boolean).join(" · "),
  ]);
  drawOptions(shoots, names);
  shoots.value = state.shoot;
  shoots.hidden = editShoot.hidden = exporting.hidden = !names.length;
  node.inert = state.link === "signed out";
  document.title = [names.find(([id]) => id === state.shoot)?.[1], "Cullbridge"].filter(Boolean).join(" – ");
  for (const tab of tabs) tab.ariaPressed = tab.value === state.view;
  const { jobs } = state.status;
  const job = state.link === "online" && (jobs.find(({ total }) => total) ?? jobs[0]);
  redraw(progress, [job, jobs.length], () => job && jobProgress(job, jobs.length - 1));
}

function jobProgress({ id, kind, stage, done, total }, others) {
  if (kind === "write") return el("span", {}, "Writing sidecars", total > 0 && ` ${Math.floor((100 * done) / total)}%`);
  const says = total ? `${capital(stage)} ${number(done)} of ${number(total)}` : "Working";
  return [
    el("span", { title: others > 0 && `${counted(others, "more job")} under way` }, says),
    el("progress", { "aria-label": says, ...(total && { max: total, value: done }) }),
    el("button.quiet", { onclick: () => post(`jobs/${id}/cancel`) }, "Stop"),
  ];
}
