// The fields and forms of the dialogs.

import { post } from "../api.js";
import { el } from "../dom.js";
import { complain } from "../notices.js";
import { capital } from "../words.js";
import { openDialog } from "./dialog.js";

const PLAIN = { spellcheck: "false", autocapitalize: "none", autocomplete: "off" };
let lists = 0;

export const field = (label, ...controls) => el("label.stacked", {}, el("span", {}, label), controls);
export const textInput = (attributes) => el("input", { ...PLAIN, ...attributes });

const typedIn = (input) => input.value.trim().replace(/^(["'])(.*)\1$/, "$2"); // Windows' "Copy as path" adds quotes
const browse = (path) => post("folders/browse", path ? { path } : {});

/** Calls `show(folders, text)` with the folders that an input's text could go on to, unless it changes meanwhile. */
export async function suggestFolders(input, show) {
  const asked = typedIn(input);
  const { folders } = await browse(asked).catch(() => ({ folders: [] }));
  if (asked === typedIn(input)) show(folders, asked);
}

/** The full path of the folder that is typed in an input, or null. */
export async function pathIn(input) {
  const typed = typedIn(input);
  try {
    return typed ? (await browse(typed)).path : null;
  } catch (error) {
    throw error.status === 400 ? new Error(`Give the full path of the folder “${typed}”.`) : error;
  }
}

/** An input that suggests folders. */
export function folderInput(attributes) {
  const list = el("datalist", { id: `folders-${++lists}` });
  const suggest = () =>
    suggestFolders(input, (folders) => list.replaceChildren(...folders.map((value) => el("option", { value }))));
  const input = textInput({ list: list.id, oninput: suggest, onfocus: suggest, ...attributes });
  return { nodes: [input, list], input, path: () => pathIn(input) };
}

export const form = (send, ...content) => styledForm("transfer", send, ...content);

/** A small dialog with one button, which it gives. `save` may throw, and the dialog then stays to say why. */
export function ask(title, content, button, save) {
  const submit = el("button.primary", {}, button);
  const form = styledForm("asking", async () => (await save(), dialog.close()), content, el("div.row", {}, submit));
  const dialog = openDialog(title, form);
  form.querySelector("input")?.focus();
  form.querySelector("input")?.select();
  return submit;
}

/** A form that is sent once, however often it is clicked, and shows what `send` throws. */
export function styledForm(style, send, ...content) {
  const fault = el("p.fault", { role: "alert" });
  let busy = false;

  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    [busy, fault.textContent] = [true, ""];
    try {
      await send(event.submitter?.value);
    } catch (error) {
      if (fault.isConnected) fault.textContent = capital(error.message);
      else complain(error); // the dialog was closed meanwhile
    }
    busy = false;
  }

  return el(`form.${style}`, { onsubmit }, content, fault);
}
