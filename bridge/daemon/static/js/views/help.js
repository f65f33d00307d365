// The list of keys.

import { el } from "../dom.js";
import { openDialog } from "./dialog.js";

const SIGNS = { Left: "←", Right: "→", Up: "↑", Down: "↓", Escape: "Esc", PageUp: "PgUp", PageDown: "PgDn" };
const CTRL = /Mac|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

export function openHelp(commands) {
  const cap = (key) => el("kbd", {}, SIGNS[key] ?? key.replace("Ctrl", CTRL));
  const caps = (keys) => (keys.length > 2 ? [cap(keys[0]), "to", cap(keys.at(-1))] : keys.map(cap));
  const groups = Object.entries(commands).map(([title, group]) =>
    el(
      "section",
      {},
      el("h3", {}, title),
      group.map(({ keys, says }) => el("p", {}, el("span", {}, says), caps(keys))),
    ),
  );
  openDialog("Keys", el("div.keys", {}, groups)).classList.add("wide");
}
