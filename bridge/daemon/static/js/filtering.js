// Which photos pass the filters.

import { state } from "./state.js";

export const NO_FILTERS = { bucket: "", reason: "", moment: "", name: "", found: null, subsets: {} };

/** For each list of the bar, the choices under which a photo is shown. A reason is a fault, a camera, or who decided. */
const FACETS = {
  bucket: ({ bucket, highlight }) => (highlight && bucket === "keep" ? [bucket, "highlight"] : [bucket]),
  reason: ({ faults, camera, yours }) => [...new Set(faults), camera, yours ? "yours" : "undecided"],
  moment: ({ moments }) => moments,
};

/** A test of one photo by every filter that is on, but for the list named. */
export function filter(except = "") {
  const name = state.name.trim().toLowerCase();
  const facets = Object.keys(FACETS).filter((facet) => facet !== except && state[facet]);
  const subsets = Object.values(state.subsets);
  return (photo) =>
    facets.every((facet) => FACETS[facet](photo).includes(state[facet])) &&
    subsets.every(({ ids }) => ids.has(photo.id)) &&
    (!name || state.found?.has(photo.id) || photo.name.toLowerCase().includes(name));
}

/** How many photos each choice of a list would show. "" is all of them. */
export function counts(facet) {
  const photos = state.order.filter(filter(facet));
  const found = new Map();
  for (const photo of photos) for (const one of FACETS[facet](photo)) found.set(one, (found.get(one) ?? 0) + 1);
  return found.set("", photos.length);
}

/** The filters that are on, as text that changes when they do. */
export const activeFilters = () =>
  [state.bucket, state.reason, state.moment, state.name, ...Object.values(state.subsets).map(({ label }) => label)]
    .filter(Boolean)
    .join();
