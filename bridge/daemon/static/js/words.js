// How the page names things.

export const BUCKETS = { keep: "Keep", maybe: "Maybe", spare: "Spare", reject: "Reject" };
export const TABS = { "": "All", highlight: "Highlights", ...BUCKETS };
export const BUCKET_KEYS = { reject: "X", maybe: "U", keep: "P" };
export const COLOURS = ["red", "yellow", "green", "blue", "purple"];
export const LABEL_KEYS = { 6: "red", 7: "yellow", 8: "green", 9: "blue" };
export const FAULTS = {
  eyes: "Closed eyes",
  focus: "Out of focus",
  shake: "Movement",
  exposure: "Exposure",
  duplicate: "A better frame exists",
};

export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const stem = (name) => name.replace(/\.\w+$/, "");
export const lastPart = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;
const partsOf = (path) => path.split(/[\\/]/).filter(Boolean);
export const isWithin = (path, folder) => partsOf(folder).every((part, index) => partsOf(path)[index] === part);

// A camera's clock has no time zone, and the daemon counts it as UTC.
const clock = (options) => (seconds) =>
  seconds == null ? "" : new Date(seconds * 1000).toLocaleString(undefined, { timeZone: "UTC", ...options });
export const day = clock({ dateStyle: "medium" });
export const time = clock({ timeStyle: "medium" });

/** Such as "+1:00:20". */
export function offset(seconds) {
  const whole = Math.round(Math.abs(seconds));
  const [minutes, rest] = [Math.floor(whole / 60) % 60, whole % 60].map((part) => String(part).padStart(2, "0"));
  return `${seconds < 0 ? "−" : "+"}${Math.floor(whole / 3600)}:${minutes}:${rest}`;
}
