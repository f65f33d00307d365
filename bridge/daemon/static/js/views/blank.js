// What the page says when it has no photo to show.

import { el, redraw } from "../dom.js";
import { setFilters } from "../shoot.js";
import { state } from "../state.js";
import { folderForm, folderRow, isCulling } from "./folders.js";

export const node = el("div.blank");

const STEPS = [
  ["Name a folder.", " Copy a card into it, and each photo is judged as it arrives."],
  ["Go through the maybes.", " P keeps, X rejects, Z shows the eyes at 100%."],
  ["Open your editor.", " Stars and labels are in XMP sidecars. No photo is changed."],
];

export function draw() {
  const message = choose();
  redraw(node, [message.name, state.bucket, state.reason, state.name, message === waiting && state.folders], message);
}

function choose() {
  if (state.link === "signed out") return signedOut;
  if (state.order.length) return filteredOut;
  if (state.shoots?.length !== 0) return loading;
  if (isCulling()) return culling;
  return state.folders.length ? waiting : welcome;
}

const loading = () => el("p.late", {}, "Loading…");

const culling = () => [
  el("h2", {}, "Culling"),
  el("p", {}, "The top bar shows how far it has got. You can close this page meanwhile; the work goes on."),
];

const signedOut = () => [
  el("h2", {}, "Open this page with its link"),
  el(
    "p",
    {},
    "Run ",
    el("code", {}, "cullbridge serve"),
    " and open the link that it prints. That signs this browser in.",
  ),
];

const welcome = () => [
  el("h2", {}, "Cull your first shoot"),
  el(
    "ol",
    {},
    STEPS.map(([step, more]) => el("li", {}, el("b", {}, step), more)),
  ),
  folderForm(),
];

function waiting() {
  const old = state.folders.some((folder) => folder.waiting);
  const warning =
    "Photos that were already there wait until you ask. If you rated them in Lightroom, " +
    "cull them from the plugin instead: it sees ratings that are only in the catalog.";
  return [
    el("h2", {}, old ? "Ready to cull" : "Waiting for photos"),
    el("p", {}, old ? warning : "Copy a card into a watched folder, and the photos appear here as they are judged."),
    el("ul.folders", {}, state.folders.map(folderRow)),
  ];
}

function filteredOut() {
  const finished = state.bucket === "maybe" && !state.reason && !state.name;
  const show = (bucket) => () => setFilters({ bucket, reason: "", name: "", subsets: {} });
  return [
    el("h2", {}, finished ? "No maybes left" : "No photo passes these filters"),
    finished && el("p", {}, "Every photo is a keeper or a reject, and your editor will show them so."),
    el(
      "div.row",
      {},
      finished && el("button.primary", { onclick: show("keep") }, "Show the keepers"),
      el("button", { onclick: show("") }, "Show all"),
    ),
  ];
}
