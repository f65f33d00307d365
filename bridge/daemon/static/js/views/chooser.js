// The form that adds a folder: a path, with the folders that it could go on to.

import { post } from "../api.js";
import { el } from "../dom.js";
import { lastPart } from "../words.js";

const EXAMPLE = navigator.userAgent.includes("Windows") ? "D:\\Photos\\Wedding" : "/Photos/Wedding";

const browse = (path) => post("folders/browse", path ? { path } : {});

/** `chosen(path)` may throw, and the form then shows why. `action` is the text of its button. */
export function chooser(chosen, action = "Watch folder") {
  const placeholder = `Choose below, or type a path such as ${EXAMPLE}`;
  const plain = { spellcheck: "false", autocapitalize: "none", autocomplete: "off" };
  const field = el("input", {
    "aria-label": "Folder",
    placeholder,
    required: true,
    autofocus: true,
    ...plain,
    oninput: suggest,
  });
  const button = el("button.primary", {}, action);
  const choices = el("div.choices");
  const fault = el("p.fault", { role: "alert" });
  // Windows' "Copy as path" adds quotes.
  const typed = () => field.value.trim().replace(/^(["'])(.*)\1$/, "$2");
  const choice = (path, text) => el("button", { type: "button", title: path, onclick: () => enter(path) }, text);

  async function suggest() {
    const path = typed();
    const { folders } = await browse(path).catch(() => ({ folders: [] }));
    if (path !== typed()) return;
    const up = path ? [choice(path.replace(/[^\\/]*[\\/]?$/, ""), "↑ Up")] : [];
    choices.replaceChildren(...up, ...folders.map((folder) => choice(folder, el("bdi.name", {}, lastPart(folder)))));
  }

  function enter(path) {
    [field.value, fault.textContent] = [path, ""];
    field.focus();
    suggest();
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (button.disabled) return;
    button.disabled = true; // a double click asks once
    try {
      await chosen((await browse(typed())).path);
      enter("");
    } catch (error) {
      fault.textContent = error.message.replace(/^path: .*/, `Give the full path, such as ${EXAMPLE}.`);
    }
    button.disabled = false;
  }

  suggest();
  return el("form.add", { onsubmit }, field, button, fault, choices);
}
