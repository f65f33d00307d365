// Every command with its keys, which are Lightroom's where Lightroom has the command. The help lists this table.

import { clamp, fullScreen } from "./dom.js";
import * as edits from "./edits.js";
import { dismissErrors } from "./notices.js";
import { goTo, selectAll, selectNone, step, stepStack, stepUndecided } from "./selection.js";
import { setFilters } from "./shoot.js";
import { current, isReviewing, state, update } from "./state.js";
import { exportCrop } from "./views/crop.js";
import { openExport } from "./views/export.js";
import { fields } from "./views/filters.js";
import { openFolders } from "./views/folders.js";
import { gridShape } from "./views/grid.js";
import { openHelp } from "./views/help.js";
import { openIngest } from "./views/ingest.js";
import { keys as liveKeys } from "./views/live.js";
import { keys as peopleKeys } from "./views/people.js";
import { amount } from "./views/quota.js";
import { node as search } from "./views/search.js";
import { openSettings } from "./views/settings.js";
import { keys as topicKeys, showLike } from "./views/topics.js";
import { openSlideshow, setView, toggleCrop, toggleZoom } from "./viewing.js";
import { LABEL_KEYS } from "./words.js";

const FILTERS = ["", "keep", "maybe", "spare", "reject", "highlight"];
const PAN = 0.05;
const back = (key) => (["Left", "Up", "PageUp", "Home", "[", "-"].includes(key) ? -1 : 1);

// `shift` lets a command be given with Shift too, `repeats` lets its key be held, and `anywhere` works in every view.
// A command is called with the key alone, and whether Shift was down.
const command = (keys, says, run, options) => ({ keys: keys.split(" "), says, run, ...options });
const [shift, repeats, anywhere] = [true, true, true];

export const COMMANDS = {
  "Decide (with Shift or Caps Lock, also move on)": [
    command("P", "Keep", (_, on) => edits.setBucket("keep", on), { shift, advances: true }),
    command("U", "Maybe", (_, on) => edits.setBucket("maybe", on), { shift, advances: true }),
    command("X", "Reject", (_, on) => edits.setBucket("reject", on), { shift, advances: true }),
    command("0 1 2 3 4 5", "Stars", (key, on) => edits.setStars(Number(key), on), { shift, advances: true }),
    command("6 7 8 9", "Red, yellow, green, blue", (key, on) => edits.setLabel(LABEL_KEYS[key], on), {
      shift,
      advances: true,
    }),
    command("[ ]", "A star less, or more", (key) => edits.addStars(back(key))),
    command("Backspace", "Back to Cullbridge's verdict", edits.withdraw),
    command("Ctrl+Z", "Undo", edits.undo),
    command("Ctrl+Shift+Z Ctrl+Y", "Redo", edits.redo),
  ],
  Stacks: [
    command("Shift+S", "Make this the best frame", edits.chooseBest),
    command("D", "Done: reject its remaining maybes", edits.finishStack),
    command("Ctrl+G", "Merge selection, or with previous", edits.merge),
    command("Ctrl+Shift+G", "Split off selection, or from here", edits.split),
    command("S", "Collapse or expand the stacks", () => setFilters({ collapsed: !state.collapsed })),
  ],
  Move: [
    command("Left Right", "Previous or next photo; Shift selects", (key, range) => step(back(key), { range }), {
      shift,
      repeats,
    }),
    command("Up Down", "A row in the grid, else a stack", vertical, { shift, repeats }),
    command("J", "Next photo left to decide; Shift goes back", (_, on) => stepUndecided(on ? -1 : 1), { shift }),
    command("PageUp PageDown", "A screen", (key, range) => step(back(key) * gridShape.page, { range }), {
      shift,
      repeats,
    }),
    command(
      "Home End",
      "First or last photo",
      (key, range) => goTo(state.shown.at(key === "Home" ? 0 : -1), { range }),
      { shift },
    ),
    command("Ctrl+A", "Select all", selectAll),
    command("Ctrl+D", "Select none", selectNone),
    command("\\", "Next bucket", nextFilter),
    command("Ctrl+L", "Filter by reason or camera", () => fields.reasons.focus()),
    command("Shift+M", "Filter by moment", () => fields.moments.focus()),
    command("Ctrl+F", "Search by name or content", () => search.select()),
    command("K", "How many to keep", () => amount.select()),
  ],
  Look: [
    command("G", "Grid", () => setView("grid"), { anywhere }),
    command("E Enter", "Loupe", () => setView("loupe"), { anywhere }),
    command("C", "Compare with the best frame", () => setView("compare"), { anywhere }),
    command("N", "Survey the stack or selection", () => setView("survey"), { anywhere }),
    command("Z Space", "100%; Shift with an arrow pans", toggleZoom),
    command("R", "Show the offered crop", toggleCrop),
    command("Ctrl+Shift+E", "Export the offered crop", exportCrop),
    command("I", "Side panel", () => update({ panel: !state.panel })),
    command("- =", "Thumbnail size", (key) => update({ tileSize: clamp(state.tileSize + back(key) * 40, 140, 420) })),
    command("F", "Full screen", fullScreen, { anywhere }),
    command("Escape", "Back", escape, { anywhere }),
  ],
  More: [
    command("L", "Live view, where keys mark frames too", () => setView("live"), { anywhere }),
    command("F12 Shift+F12", "In the live view: shoot, or a burst", () => setView("live")),
    command("W", "People: who is in the shoot", () => setView("people"), { anywhere }),
    command("T", "Topics", () => setView("topics"), { anywhere }),
    command("M", "More like this", () => current() && showLike(current())),
    command("Ctrl+Enter", "Slideshow", openSlideshow, { anywhere }),
    command("O", "Folders", openFolders, { anywhere }),
    command("Shift+I", "Copy cards", openIngest, { anywhere }),
    command("Shift+E", "Export", openExport),
    command(",", "Settings", openSettings, { anywhere }),
    command("?", "These keys", () => openHelp(COMMANDS), { anywhere }),
  ],
};

const BY_KEY = new Map(
  Object.values(COMMANDS)
    .flat()
    .flatMap((one) => one.keys.map((key) => [key, one])),
);

const OWN_KEYS = { live: liveKeys, people: peopleKeys, topics: topicKeys };

export function onKey(event) {
  if (event.altKey && !event.getModifierState("AltGraph") && /^(Arrow|[a-z]$)/.test(event.key)) return;
  if (document.querySelector("dialog[open]") || belongsToControl(event)) return;
  const key = keyName(event);
  const ctrl = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph") ? "Ctrl+" : "";
  const own = OWN_KEYS[state.view]?.[ctrl + (event.shiftKey ? "Shift+" : "") + key];
  if (own) {
    event.preventDefault();
    return event.repeat && !event.key.startsWith("Arrow") ? null : own();
  }
  const plain = BY_KEY.get(ctrl + key);
  // Which signs need Shift depends on the keyboard.
  const allowsShift = plain?.shift || /^\W$/.test(key);
  const found = event.shiftKey ? (BY_KEY.get(`${ctrl}Shift+${key}`) ?? (allowsShift && plain)) : plain;
  if (!found || !(found.anywhere || isReviewing())) return;
  event.preventDefault();
  if (event.repeat && !found.repeats) return;
  if (state.zoom && event.shiftKey && event.key.startsWith("Arrow")) return pan(key);
  found.run(key, event.shiftKey || (found.advances && event.getModifierState("CapsLock")));
}

/** Digits go by their place on the keyboard, and so do letters where the layout has no Latin ones. */
function keyName({ key, code, altKey }) {
  if (code.startsWith("Digit") && !altKey && !"[]\\-=?".includes(key)) return code.at(-1);
  if (/^[a-z]$/i.test(key)) return key.toUpperCase();
  if (/^\p{L}$/u.test(key) && code.startsWith("Key")) return code.at(-1);
  return { " ": "Space", "+": "=" }[key] ?? key.replace("Arrow", "");
}

function belongsToControl({ target, key, ctrlKey, metaKey }) {
  if (target.closest("dialog")) return false; // it has just closed, and the focus has not left it yet
  if (target.matches("[type=range]")) return /^(Arrow|Page|Home|End|Enter| )/.test(key);
  if (target.matches("select")) return key !== "Escape" && !ctrlKey && !metaKey;
  if (target.matches("input, textarea")) return key !== "Escape";
  return target.matches("button, a, summary") && ["Enter", " "].includes(key);
}

function vertical(key, range) {
  if (state.view === "grid") step(back(key) * gridShape.columns, { range });
  else stepStack(back(key));
}

function pan(key) {
  const axis = ["Left", "Right"].includes(key) ? "x" : "y";
  update({ zoom: { ...state.zoom, [axis]: clamp(state.zoom[axis] + back(key) * PAN, -1, 1) } });
}

function nextFilter() {
  setFilters({ bucket: FILTERS[(FILTERS.indexOf(state.bucket) + 1) % FILTERS.length] });
}

function escape() {
  const field = document.querySelector(":is(input, select, textarea):focus");
  if (field instanceof HTMLElement) return field.blur();
  if (dismissErrors()) return;
  if (state.zoom || state.cropping) update({ zoom: null, cropping: false });
  else if (state.view === "grid") selectNone();
  else setView("grid");
}
