// The settings: which editor's sidecars are written, and the stars and label of each bucket.

import { get, post } from "../api.js";
import { el, options } from "../dom.js";
import { whenSaved } from "../edits.js";
import { complain, say } from "../notices.js";
import { refreshShoot } from "../shoot.js";
import { state } from "../state.js";
import { runJob } from "../sync.js";
import { COLOURS, capital, counted } from "../words.js";
import { openDialog } from "./dialog.js";
import { styledForm } from "./fields.js";
import { tasteChooser } from "./taste.js";

const EDITORS = { both: "Lightroom and darktable", lightroom: "Lightroom only", darktable: "darktable only" };
// Each row's name, with its names in the settings for stars and for a label.
const ROWS = [
  ["Highlight", "outstanding", null],
  ["Keep", "keep", "keep"],
  ["Maybe", "likely", "maybe"],
  ["Spare", "unlikely", "spare"],
  ["Reject", "reject", "reject"],
];
const STARS = [0, 1, 2, 3, 4, 5].map((stars) => [stars, counted(stars, "star")]);
const LABELS = [...COLOURS, "none"].map((colour) => [colour, capital(colour)]);

export async function openSettings() {
  const [settings, taste] = await Promise.all([get("settings"), tasteChooser()]);
  if (document.querySelector("dialog[open]")) return;
  const changes = {};
  const list = (label, choices, chosen, change) =>
    el("select", { "aria-label": label, onchange: ({ target }) => change(target.value) }, options(choices, chosen));
  const row = ([name, tier, bucket]) => {
    const setStars = (stars) => ((changes.stars ??= {})[tier] = Number(stars));
    const setLabel = (colour) => ((changes.labels ??= {})[bucket] = colour);
    return [
      el("span", {}, name),
      list(`${name}: stars`, STARS, settings.stars[tier], setStars),
      bucket
        ? list(`${name}: label`, LABELS, settings.labels[bucket], setLabel)
        : el("small", {}, "The keepers' label"),
    ];
  };
  const editor = list("Editor", Object.entries(EDITORS), settings.editor, (editor) => (changes.editor = editor));
  const apply = el("input", { type: "checkbox", checked: true });

  async function send() {
    await whenSaved(); // their decisions were meant by the old stars
    await post("settings", { ...changes, ...taste.changes() });
    dialog.close();
    say("The settings are saved.");
    if (state.shoot) (apply.checked ? applySettings() : refreshShoot(true)).catch(complain);
  }

  const dialog = openDialog(
    "Settings",
    styledForm(
      "settings",
      send,
      taste.node,
      el("label.field", {}, "Write sidecars for", editor),
      el("h3", {}, "What your editor shows"),
      el("div.scale", {}, ROWS.map(row)),
      state.shoot && el("label.row", {}, apply, "Apply to the open shoot too. Your own marks stay as they are."),
      el("div.row", {}, el("button.primary", {}, "Save")),
    ),
  );
}

/** Judge the open shoot by the present settings, and write its sidecars by them. */
export async function applySettings() {
  const job = await runJob(`shoots/${state.shoot}/settings`).finally(() => refreshShoot(true));
  if (job.state === "done") say("This shoot now follows the settings.");
}
