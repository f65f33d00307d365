// What the page says when it has no photo to show.

import { el, redraw } from "../dom.js";
import { NO_FILTERS, activeFilters } from "../filtering.js";
import { setFilters } from "../shoot.js";
import { state } from "../state.js";
import { isCulling } from "../sync.js";
import { folderForm, folderRow } from "./folders.js";
import { openIngest } from "./ingest.js";
import { searchPictures } from "./search.js";

export const node = el("div.blank");

const STEPS = [
  ["Name a folder.", " Copy a card into it, and each photo is judged as it arrives."],
  ["Go through the maybes.", " P keeps, X rejects, Z shows the eyes at 100%."],
  ["Open your editor.", " Stars and labels are in XMP sidecars. No photo is changed."],
];

export function draw() {
  const message = choose();
  const about = message === filteredOut ? [activeFilters(), state.searching, !state.found] : [];
  redraw(node, [message.name, about, message === waiting && state.folders], message);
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
  el("p.row", {}, "Are the photos still on their cards?", el("button", { onclick: openIngest }, "Copy cards")),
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
  const finished = activeFilters() === "maybe" && state.bucket;
  const unsearched = state.name.trim() && !state.found;
  const show = (bucket) => () => setFilters({ ...NO_FILTERS, bucket });
  if (unsearched && state.searching?.name === state.name) return searching(state.searching);
  return [
    el(
      "h2",
      {},
      finished ? "No maybes left" : unsearched ? "No file here has that name" : "No photo passes these filters",
    ),
    finished && el("p", {}, "Every photo is a keeper, a spare or a reject, and your editor will show them so."),
    unsearched && el("p", {}, "Press Enter to look for photos that show it."),
    el(
      "div.row",
      {},
      finished && el("button.primary", { onclick: show("keep") }, "Show the keepers"),
      unsearched && el("button.primary", { onclick: searchPictures }, "Search the pictures"),
      el("button", { onclick: show("") }, "Show all"),
    ),
  ];
}

const searching = ({ downloaded }) => [
  el("h2", {}, "Searching the pictures"),
  downloaded !== undefined && [
    el("p", {}, "The first search downloads the model that reads your words. After that it works offline."),
    el("progress", { value: downloaded, "aria-label": "Download" }),
  ],
];
