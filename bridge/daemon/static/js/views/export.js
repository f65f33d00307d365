// Copying chosen photos to another folder, and choosing them by a client's list of names.

import { post } from "../api.js";
import { el, options } from "../dom.js";
import { whenSaved } from "../edits.js";
import { NO_FILTERS } from "../filtering.js";
import { say } from "../notices.js";
import { setFilters, setSubset } from "../shoot.js";
import { state } from "../state.js";
import { runJob } from "../sync.js";
import { counted, lastPart, number } from "../words.js";
import { openDialog } from "./dialog.js";
import { field, folderInput, form } from "./fields.js";

const PAUSE_IN_TYPING = 250; // milliseconds
const STARS = [1, 2, 3, 4, 5].map((count) => [count, counted(count, "star")]);
let last = {}; // the shoot that was exported last, and where to

const idsOf = (photos) => photos.map(({ id }) => id);

export function openExport() {
  if (!state.order.length) return;
  const { shoot, order, shown, selected } = state;
  const stars = el("select", { "aria-label": "Least stars", onchange: () => pick("stars") }, options(STARS, 4));
  const list = el("textarea", {
    "aria-label": "File names",
    placeholder: "Paste file names, with commas or on lines, or a gallery's CSV file",
    rows: 4,
    spellcheck: "false",
    oninput: listChanged,
  });
  const file = el("input", { type: "file", accept: ".txt,.csv,.tsv", "aria-label": "A list's file", onchange: load });
  const remarks = el("div.remarks", { role: "status" });
  const show = el("button", { type: "button", disabled: true, onclick: showNamed }, "Show them");
  let [named, timer] = [[], null];

  const isFiltered = shown.length < order.length;
  const choices = {
    keep: ["The keepers", () => idsOf(order.filter(({ bucket }) => bucket === "keep"))],
    shown: [isFiltered ? "What the filter shows" : "Every photo", () => idsOf(shown)],
    ...(selected.size > 1 && { selected: ["The selection", () => [...selected]] }),
    stars: ["At least", () => idsOf(order.filter((one) => one.stars >= stars.value && one.bucket !== "reject")), stars],
    names: ["A client's list", () => named],
  };
  const rows = Object.entries(choices).map(([value, [text, ids, control]]) => {
    const radio = el("input", { type: "radio", name: "which", value, onchange: () => pick(value) });
    const count = el("small");
    return { value, ids, radio, count, node: el("div.row", {}, el("label.row", {}, radio, text), control, count) };
  });
  const to = folderInput({ value: last.shoot === shoot && last.to, required: true, autofocus: true });
  const button = el("button.primary");
  const checked = () => rows.find(({ radio }) => radio.checked);
  const chosen = () => checked().ids();

  function pick(value = checked().value) {
    for (const row of rows) {
      [row.radio.checked, row.count.textContent] = [row.value === value, number(row.ids().length)];
    }
    button.textContent = `Export ${counted(chosen().length, "photo")}`;
    [button.disabled, show.disabled] = [!chosen().length, !named.length];
  }

  function listChanged() {
    named = [];
    pick("names");
    clearTimeout(timer);
    timer = setTimeout(match, PAUSE_IN_TYPING);
  }

  async function match() {
    const text = list.value;
    const answer = text.trim() ? await post(`shoots/${shoot}/names`, { text }).catch((error) => error) : {};
    if (text !== list.value) return;
    const { ids = [], missing = [], ambiguous = [], message } = answer;
    named = ids;
    const listed = (words, names) => names.length > 0 && `${words}: ${names.join(", ")}`;
    remarks.replaceChildren(
      el("p.fault", {}, message ?? listed("Not found", missing)),
      el("p", {}, listed("Several photos have these names, and all are taken", ambiguous)),
    );
    pick();
  }

  async function load() {
    const bytes = new Uint8Array((await file.files[0]?.arrayBuffer()) ?? []);
    list.value = new TextDecoder({ 255: "utf-16le", 254: "utf-16be" }[bytes[0]] ?? "utf-8").decode(bytes);
    listChanged();
  }

  function showNamed() {
    dialog.close();
    setFilters({ ...NO_FILTERS, collapsed: false });
    setSubset("names", { label: "The client's list", ids: named });
  }

  async function send() {
    last = { shoot, to: await to.path() };
    await whenSaved(); // the sidecars must hold the last stars
    button.textContent = "Exporting…";
    const { message, failures } = await runJob("export", { photos: chosen(), to: last.to }).finally(pick);
    if (failures.length) throw new Error(`${message} ${lastPart(failures[0].path)}: ${failures[0].error}`);
    dialog.close();
    say(message);
  }

  const dialog = openDialog(
    "Export",
    form(
      send,
      el("div.which", { role: "radiogroup", "aria-label": "Which photos" }, rows.map(({ node }) => node)),
      list,
      el("div.row", {}, file, el("span.end", {}, show)),
      remarks,
      field("Copy to", to.nodes),
      el("div.row", {}, button, el("small", {}, "With their sidecars. Nothing is overwritten, moved or deleted.")),
    ),
  );
  pick(selected.size > 1 ? "selected" : isFiltered && !state.collapsed ? "shown" : "keep");
}
