// Renaming, merging and splitting shoots, and the line that says why a folder is several of them.

import { get, post } from "../api.js";
import { el, redraw } from "../dom.js";
import { whenSaved } from "../edits.js";
import { say } from "../notices.js";
import { openShoot, refreshShoot, sizeOf } from "../shoot.js";
import { current, state, update } from "../state.js";
import { look, runJob } from "../sync.js";
import { counted, day, stem, time } from "../words.js";
import { clockForm, shift } from "./clocks.js";
import { openDialog } from "./dialog.js";
import { form, textInput } from "./fields.js";

const DISMISSED = "dismissed shoot notices";
const REMEMBERED = 50;
const MOST_OFFERED = 30; // shoots to merge with

let [askedFor, about] = [null, null];

const dismissed = () => JSON.parse(localStorage.getItem(DISMISSED) ?? "[]");
const dismiss = (text) => localStorage.setItem(DISMISSED, JSON.stringify([text, ...dismissed()].slice(0, REMEMBERED)));

export const notice = {
  node: el("div"),
  draw() {
    // Not while photos are still coming, as the answer would change with each.
    const key = state.photos && !state.status.jobs.length && JSON.stringify([state.shoot, state.shoots?.length]);
    if (key && key !== askedFor) ask(askedFor = key, state.shoot);
    const text = about?.shoot === state.shoot && (about.clocks[0] ?? about.why);
    const shown = text && !dismissed().includes(text) && text;
    redraw(notice.node, [shown], () => shown && noticeLine(shown));
  },
};

async function ask(key, shoot) {
  const answer = await get(`shoots/${shoot}/about`).catch(() => null);
  if (key === askedFor) about = answer && { ...answer, shoot };
  update();
}

function noticeLine(text) {
  const act = el("button.quiet", { onclick: openShoots }, about.clocks.length ? "Fix the clock…" : "Merge them…");
  return el("p.mild", {}, text, act, el("button.quiet", { onclick: () => (dismiss(text), update()) }, "Dismiss"));
}

export async function openShoots() {
  const shoot = state.shoots?.find(({ id }) => id === state.shoot);
  const facts = shoot && (await get(`shoots/${shoot.id}/about`));
  if (!facts || document.querySelector("dialog[open]")) return;

  async function change(route, body, words) {
    await whenSaved();
    const job = await runJob(route, body);
    if (job.state !== "done") throw job;
    const [id] = job.message.split(" ");
    // Whoever has just split a shoot need not be offered to merge it.
    if (route.endsWith("split")) dismiss((await get(`shoots/${id}/about`)).why);
    dialog.close();
    askedFor = null;
    await openShoot(id);
    await refreshShoot(true);
    say(words);
  }

  const name = textInput({ "aria-label": "Name", value: shoot.name, maxlength: 100 });
  const rename =
    async () => (await post(`shoots/${shoot.id}/name`, { name: name.value }), await look(true), dialog.close());
  const clock = clockForm(facts, shoot.id, change);
  const clockSection = (clock || facts.fixes.length > 0) && [
    el("h3", {}, "A camera's clock"),
    facts.clocks.map((text) => el("p", {}, text)),
    facts.fixes.map(({ camera, seconds, photo }) =>
      form(
        () => change("clocks/unfix", { photo }, "The camera has its own times again."),
        el("p.row", {}, `The times of the ${camera} are ${shift(seconds)}.`, el("button.end", {}, "Take back")),
      )
    ),
    clock && el("details", { open: facts.clocks.length > 0 }, el("summary", {}, "Match two cameras' clocks"), clock),
  ];
  const dialog = openDialog(
    "This shoot",
    form(rename, el("div.row.filled", {}, name, el("button", {}, "Rename"))),
    facts.clocks.length > 0 && clockSection,
    merging(shoot, facts, change),
    splitting(shoot, change),
    !facts.clocks.length && clockSection,
  );
}

function merging(shoot, { related, why }, change) {
  const distance = (other) => (related.includes(other.id) ? 0 : 1e12) + Math.abs(other.start - shoot.start);
  const others = state.shoots.filter(({ id }) => id !== shoot.id).sort((a, b) => distance(a) - distance(b));
  if (!others.length) return null;
  const boxes = others.slice(0, MOST_OFFERED).map(({ id }) => el("input", { type: "checkbox", value: id }));
  const says = (to) => [el("bdi", {}, to.name), el("small", {}, `${day(to.start)} · ${counted(sizeOf(to), "photo")}`)];

  function send() {
    const shoots = boxes.filter(({ checked }) => checked).map(({ value }) => value);
    if (!shoots.length) throw new Error("Tick the shoots that belong to this job.");
    return change(`shoots/${shoot.id}/merge`, { shoots }, "They are one shoot now.");
  }

  return form(
    send,
    el("h3", {}, "Merge with"),
    why && el("p", {}, why),
    el("div.which.scrolling", {}, boxes.map((box, index) => el("label.row", {}, box, says(others[index])))),
    el("div.row", {}, el("button", {}, "Merge"), el("small", {}, "They share one number to keep and their people.")),
  );
}

function splitting(shoot, change) {
  const photo = current();
  const canSplit = photo && photo.stack !== state.order[0].stack;
  return form(
    (at) => change(`shoots/${shoot.id}/split`, at ? { at } : {}, "The shoot is split."),
    el("h3", {}, "Split"),
    el(
      "div.row",
      {},
      canSplit &&
        el("button", { value: photo.id }, `Split before ${stem(photo.name)} (${time(photo.taken) || "no time"})`),
      el("button", {}, "Split at long pauses"),
    ),
    !canSplit && el("small", {}, "To split elsewhere, first go to the photo that begins the second part."),
  );
}
