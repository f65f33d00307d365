// The bar of filters.

import { el, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { cameras, passes, setFilters, setSubset } from "../shoot.js";
import { state } from "../state.js";
import { BUCKETS, FAULTS, number } from "../words.js";
import * as people from "./people.js";
import * as quota from "./quota.js";

const REASONS = { "": "Any reason", ...FAULTS, yours: "Decided by you", undecided: "Not decided by you" };

const buckets = el("div.tabs", { role: "group", "aria-label": "Bucket" });
const reasons = el("select", { "aria-label": "Reason", onchange: () => setFilters({ reason: reasons.value }) });
const find = el("input.find", {
  type: "search",
  placeholder: "Find name",
  "aria-label": "Find by name",
  oninput: () => setFilters({ name: find.value }),
});
const collapse = el(
  "button.quiet",
  { title: "Collapse the stacks (S)", onclick: () => setFilters({ collapsed: !state.collapsed }) },
  icon("stack"),
  "Best only",
);

const subsets = el("div.row");

export const node = el("div.filters", {}, buckets, reasons, people.filter.node, find, subsets, collapse, quota.node);

export const fields = { reasons, find };

let counted = null;

export function draw() {
  if (counted !== state.order) recount();
  if (find.value !== state.name) find.value = state.name;
  collapse.ariaPressed = state.collapsed;
  const labels = Object.entries(state.subsets).map(([owner, { label }]) => [owner, label]);
  redraw(subsets, labels, () =>
    labels.map(([owner, label]) =>
      el("button", { title: "Remove this filter", onclick: () => setSubset(owner, null) }, label, icon("reject")),
    ),
  );
  people.filter.draw();
  quota.draw();
}

function recount() {
  const bodies = cameras().map((name) => [name, name]);
  const count = (bucket, reason) => state.order.filter((photo) => passes(photo, bucket, reason)).length;
  const tabs = Object.entries({ "": "All", ...BUCKETS }).map(([bucket, name]) => [
    bucket,
    name,
    count(bucket, state.reason),
  ]);
  redraw(buckets, [tabs, state.bucket], () =>
    tabs.map(([bucket, name, photos]) =>
      el(
        "button",
        { "data-bucket": bucket, "aria-pressed": bucket === state.bucket, onclick: () => setFilters({ bucket }) },
        bucket && icon(bucket),
        name,
        el("small", {}, number(photos)),
      ),
    ),
  );
  const options = [...Object.entries(REASONS), ...(bodies.length > 1 ? bodies : [])].map(([value, name]) => [
    value,
    value ? `${name} (${number(count(state.bucket, value))})` : name,
  ]);
  redraw(reasons, options, () => options.map(([value, name]) => el("option", { value }, name)));
  reasons.value = state.reason;
  counted = state.order;
}
