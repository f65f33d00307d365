// The labelled fields of the dialogs for cards, exports and shoots.

import { post } from "../api.js";
import { el } from "../dom.js";
import { capital } from "../words.js";

const PLAIN = { spellcheck: "false", autocapitalize: "none", autocomplete: "off" };
let lists = 0;

export const field = (label, ...controls) => el("label.stacked", {}, el("span", {}, label), controls);
export const textInput = (attributes) => el("input", { ...PLAIN, ...attributes });

/** An input that suggests the folders that its text could go on to. `path()` gives the full path, or null. */
export function folderInput(attributes) {
  const list = el("datalist", { id: `folders-${++lists}` });
  const input = textInput({ list: list.id, oninput: suggest, onfocus: suggest, ...attributes });
  const typed = () => input.value.trim().replace(/^(["'])(.*)\1$/, "$2"); // Windows' "Copy as path" adds quotes
  const browse = () => post("folders/browse", typed() ? { path: typed() } : {});

  async function suggest() {
    const asked = typed();
    const { folders } = await browse().catch(() => ({ folders: [] }));
    if (asked === typed()) list.replaceChildren(...folders.map((value) => el("option", { value })));
  }

  async function path() {
    try {
      return typed() ? (await browse()).path : null;
    } catch (error) {
      throw error.status === 400 ? new Error(`Give the full path of the folder “${typed()}”.`) : error;
    }
  }

  return { nodes: [input, list], input, path };
}

/** A form that is sent once, however often it is clicked, and shows what `send` throws. */
export function form(send, ...content) {
  const fault = el("p.fault", { role: "alert" });
  let busy = false;

  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    [busy, fault.textContent] = [true, ""];
    try {
      await send(event.submitter?.value);
    } catch (error) {
      fault.textContent = capital(error.message);
    }
    busy = false;
  }

  return el("form.transfer", { onsubmit }, content, fault);
}
