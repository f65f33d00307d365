// A photo's bucket, stars and faults as small signs.

import { el } from "../dom.js";
import { icon } from "../icons.js";
import { state } from "../state.js";
import { BUCKETS, COLOURS, FAULTS, counted, stem } from "../words.js";

/** Filled when the photographer chose it, plain when we did. */
export function bucketMark({ bucket, yours }) {
  const title = `${BUCKETS[bucket]}${yours ? ", by you" : ""}`;
  return el(
    yours ? "span.mark.yours" : "span.mark",
    { "data-bucket": bucket, role: "img", "aria-label": title, title },
    icon(bucket),
  );
}

/** A label that only repeats the bucket is left out. */
export function starMarks({ stars, label }) {
  const other = COLOURS.includes(label) && !state.meanings.label[label] && `${label} label`;
  const says = [counted(stars, "star"), other].filter(Boolean).join(", ");
  return el(
    "span.stars",
    { role: "img", "aria-label": says, title: says },
    other && el(`i.${label}`),
    "★".repeat(stars),
  );
}

export const highlightMark = ({ highlight, bucket }) =>
  highlight &&
  bucket === "keep" &&
  el("span.highlight", { role: "img", "aria-label": "Highlight", title: "Highlight" }, icon("highlight"));

/** A long name loses its start, since its end is what tells frames apart. */
export const shortName = ({ name }, text = stem(name)) => el("span.name.tail", { title: name }, el("bdi", {}, text));

export const faultMarks = ({ faults }) =>
  [...new Set(faults)]
    .filter((fault) => ["eyes", "focus", "shake", "exposure"].includes(fault))
    .map((fault) => el("span.flaw", { title: FAULTS[fault] }, icon(fault)));
