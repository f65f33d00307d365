// The bar of filters.

import { drawOptions, el, redraw } from "../dom.js";
import { counts } from "../filtering.js";
import { icon } from "../icons.js";
import { setFilters, setSubset } from "../shoot.js";
import { state } from "../state.js";
import { FAULTS, TABS, capital, number } from "../words.js";
import * as people from "./people.js";
import * as quota from "./quota.js";
import * as search from "./search.js";

const REASONS = { "": "Any reason", ...FAULTS, yours: "Decided by you", undecided: "Not decided by you" };
const ABOUT = {
  highlight: "The best of the keepers, to show first",
  maybe: "Left for you to decide",
  spare: "A keeper shows the same moment at least as well, so you need not look at these",
};

const buckets = el("div.tabs", { role: "group", "aria-label": "Bucket" });
const reasons = el("select", { "aria-label": "Reason", onchange: () => setFilters({ reason: reasons.value }) });
const moments = el("select", { "aria-label": "Moment", onchange: () => setFilters({ moment: moments.value }) });
const subsets = el("div.row.subsets");

export const node = el(
  "section.filters",
  { "aria-label": "Filters" },
  buckets,
  moments,
  reasons,
  people.filter.node,
  search.node,
  subsets,
  quota.node,
);

export const fields = { reasons, moments };

let counted = null;

export function draw() {
  if (counted !== state.order) recount();
  counted = state.order;
  const labels = Object.entries(state.subsets).map(([owner, { label }]) => [owner, label]);
  redraw(subsets, labels, () => labels.map(chip));
  people.filter.draw();
  search.draw();
  quota.draw();
}

function recount() {
  const inBucket = counts("bucket");
  const tabs = Object.entries(TABS).map(([bucket, name]) => [bucket, name, inBucket.get(bucket) ?? 0]);
  redraw(buckets, [tabs, state.bucket], () => tabs.map(tab));
  const bodies = state.cameras.length > 1 ? state.cameras.map((name) => [name, name]) : [];
  drawList(reasons, "reason", [...Object.entries(REASONS), ...bodies]);
  const seen = new Set([...state.moments, state.moment].filter(Boolean));
  drawList(moments, "moment", [["", "Any moment"], ...[...seen].sort().map((name) => [name, capital(name)])]);
  moments.hidden = !seen.size;
}

function drawList(list, facet, choices) {
  const photos = counts(facet);
  drawOptions(list, choices.map(([one, name]) => [one, one ? `${name} (${number(photos.get(one) ?? 0)})` : name]));
  list.value = state[facet];
  list.classList.toggle("on", Boolean(state[facet]));
}

const tab = ([bucket, name, photos]) =>
  el(
    "button",
    {
      "data-bucket": bucket,
      "aria-pressed": bucket === state.bucket,
      title: ABOUT[bucket],
      onclick: () => setFilters({ bucket }),
    },
    bucket && icon(bucket),
    name,
    el("small", {}, number(photos)),
  );

const chip = ([owner, label]) =>
  el(
    "button",
    { title: `Remove the filter: ${label}`, onclick: () => setSubset(owner, null) },
    el("bdi.name", {}, label),
    icon("reject"),
  );
