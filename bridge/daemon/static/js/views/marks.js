// A photo's bucket, stars and faults as small signs.

import { el } from "../dom.js";
import { icon } from "../icons.js";
import { BUCKETS, FAULTS, counted, stem } from "../words.js";

/** Filled when the photographer chose it, plain when we did. */
export function bucketMark({ bucket, yours }) {
  const title = `${BUCKETS[bucket]}${yours ? ", by you" : ""}`;
  return el(
    yours ? "span.mark.yours" : "span.mark",
    { "data-bucket": bucket, role: "img", "aria-label": title, title },
    icon(bucket),
  );
}

export function starMarks({ stars, label }) {
  const other = ["blue", "purple"].includes(label) && el(`i.${label}`, { title: `${label} label` });
  return el("span.stars", { role: "img", "aria-label": counted(stars, "star") }, other, "★".repeat(stars));
}

/** A long name loses its start, since its end is what tells frames apart. */
export const shortName = ({ name }, text = stem(name)) => el("span.name.tail", { title: name }, el("bdi", {}, text));

export const faultMarks = ({ faults }) =>
  [...new Set(faults)]
    .filter((fault) => ["eyes", "focus", "shake", "exposure"].includes(fault))
    .map((fault) => el("span.flaw", { title: FAULTS[fault] }, icon(fault)));
