// The top bar: the shoot, the views, and the progress of what the daemon is doing.

import { post } from "../api.js";
import { el, redraw } from "../dom.js";
import { openShoot, sizeOf } from "../shoot.js";
import { state } from "../state.js";
import { setView } from "../viewing.js";
import { capital, counted, day, lastPart, number } from "../words.js";
import { openFolders } from "./folders.js";
import { openLearn } from "./learn.js";

export const VIEWS = { grid: "G", loupe: "E", compare: "C", survey: "N", live: "L", topics: "T" };

const shoots = el("select.shoots", { "aria-label": "Shoot", onchange: () => openShoot(shoots.value) });
const tabs = Object.entries(VIEWS).map(([view, key]) =>
  el("button", { value: view, title: `${capital(view)} (${key})`, onclick: () => setView(view) }, capital(view)),
);
const progress = el("div.progress");
export const keys = el("button.quiet", { title: "The keys (?)" }, "Keys");

export const node = el(
  "header.top",
  {},
  el("div.row", {}, el("h1", {}, "Cullbridge"), shoots),
  el("nav.tabs", { "aria-label": "Views" }, tabs),
  el(
    "div.row.end",
    {},
    progress,
    el("button.quiet", { onclick: openFolders, title: "Watched folders (O)" }, "Folders"),
    el("button.quiet", { onclick: openLearn, title: "Learn from my choices" }, "Learn"),
    keys,
  ),
);

export function draw() {
  const names = (state.shoots ?? []).map((shoot) => [
    shoot.id,
    [lastPart(shoot.folder), day(shoot.start), counted(sizeOf(shoot), "photo")].filter(Boolean).join(" · "),
  ]);
  redraw(shoots, names, () => names.map(([value, name]) => el("option", { value }, name)));
  shoots.value = state.shoot;
  shoots.hidden = !names.length;
  node.inert = state.link === "signed out";
  document.title = [names.find(([id]) => id === state.shoot)?.[1], "Cullbridge"].filter(Boolean).join(" – ");
  for (const tab of tabs) tab.ariaPressed = tab.value === state.view;
  const { jobs } = state.status;
  const job = state.link === "online" && (jobs.find(({ total }) => total) ?? jobs[0]);
  redraw(progress, [job, jobs.length], () => job && jobProgress(job, jobs.length - 1));
}

function jobProgress({ id, stage, done, total }, others) {
  const says = total ? `${capital(stage)} ${number(done)} of ${number(total)}` : "Working";
  return [
    el("span", { title: others > 0 && `${counted(others, "more job")} under way` }, says),
    el("progress", total ? { max: total, value: done } : {}),
    el("button.quiet", { onclick: () => post(`jobs/${id}/cancel`) }, "Stop"),
  ];
}
