// The form that adds a folder: a path, with the folders that it could go on to.

import { el } from "../dom.js";
import { lastPart } from "../words.js";
import { pathIn, styledForm, suggestFolders, textInput } from "./fields.js";

const EXAMPLE = navigator.userAgent.includes("Windows") ? "D:\\Photos\\Wedding" : "/Photos/Wedding";

/** `chosen(path)` may throw, and the form then shows why. `action` is the text of its button. */
export function chooser(chosen, action = "Watch folder") {
  const placeholder = `Choose below, or type a path such as ${EXAMPLE}`;
  const suggest = () => suggestFolders(field, list);
  const field = textInput({ "aria-label": "Folder", placeholder, required: true, autofocus: true, oninput: suggest });
  const choices = el("div.choices");
  const choice = (path, text) => el("button", { type: "button", title: path, onclick: () => enter(path) }, text);

  function list(folders, path) {
    const up = path ? [choice(path.replace(/[^\\/]*[\\/]?$/, ""), "↑ Up")] : [];
    choices.replaceChildren(...up, ...folders.map((folder) => choice(folder, el("bdi.name", {}, lastPart(folder)))));
  }

  function enter(path) {
    field.value = path;
    field.focus();
    suggest();
  }

  async function send() {
    const path = await pathIn(field);
    if (path) await chosen(path);
    enter("");
  }

  suggest();
  const form = styledForm("add", send, field, el("button.primary", {}, action));
  form.append(choices);
  return form;
}
