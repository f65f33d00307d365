// Copying cards to disk, and the line that offers a card when one is mounted.

import { get, pause, post } from "../api.js";
import { el, redraw } from "../dom.js";
import { largestIn, openShoot, shootOf } from "../shoot.js";
import { state, update } from "../state.js";
import { isActive, look } from "../sync.js";
import { capital, counted, lastPart, number } from "../words.js";
import { openDialog } from "./dialog.js";
import { field, folderInput, form, textInput } from "./fields.js";
import * as shoots from "./shoots.js";

const SECONDS_A_LOOK = { idle: 3, copying: 0.5 };
const ACKNOWLEDGED = "acknowledged ingest"; // the job whose result has been seen
const FIELDS =
  "{date}, {time}, {year}, {month}, {day}, {camera}, {sequence}, {job} and {name}. A slash makes a folder.";

const line = el("div");
const progress = el("div.transfer", { role: "status" });
let known = { cards: [], last: null }; // the daemon's last answer
const dismissed = new Set(); // the keys of cards
let looking = false;

const isRunning = () => isActive(known.last?.job);

/** The line under the top bar. */
export const offer = {
  node: el("div.trouble.offers", { role: "region", "aria-label": "Cards and shoots" }, line, shoots.notice.node),
  draw() {
    if (!looking && state.link === "online") keepLooking();
    shoots.notice.draw();
    const { cards, last } = known;
    const copied = last?.cards.filter(({ safe }) => safe).map(({ key }) => key) ?? [];
    const fresh = last?.copying ? [] : cards.filter(({ key }) => !dismissed.has(key) && !copied.includes(key));
    let result = last && !last.copying && last.job.id !== localStorage.getItem(ACKNOWLEDGED) && verdict(last);
    if (result?.safe && fresh.length) result = null; // it must not be read as said of the card that is in now
    redraw(line, [fresh, result], () => (result ? resultLine(result) : fresh.length > 0 && offerLine(fresh)));
    redraw(progress, [last, state.shoots?.length], () => last && report(last));
  },
};

async function keepLooking() {
  for (looking = true; state.link === "online"; await pause(SECONDS_A_LOOK[isRunning() ? "copying" : "idle"])) {
    if (!document.hidden) await refresh().catch(() => {});
  }
  looking = false;
}

async function refresh() {
  const answer = await get("ingest");
  if (JSON.stringify(answer) === JSON.stringify(known)) return;
  known = answer;
  update();
}

export async function openIngest() {
  await refresh();
  if (document.querySelector("dialog[open]")) return;
  if (known.last?.copying) return openProgress();
  const { cards, defaults } = known;
  const boxes = cards.map(({ path }) => el("input", { type: "checkbox", value: path, checked: true }));
  const other = folderInput({ required: !cards.length });
  const to = folderInput({ value: defaults.to, required: true, autofocus: true, placeholder: "A folder for this job" });
  const backup = folderInput({ value: defaults.backup, placeholder: "A folder on another disk, if you wish" });
  const rename = textInput({ value: defaults.rename, placeholder: "As the camera named them" });
  const job = textInput({ value: defaults.job, placeholder: "The folder's name" });
  const [creator, copyright] = [defaults.creator, defaults.copyright].map((value) => textInput({ value }));
  const keep = textInput({ placeholder: "As many as deserve it" });
  const oneShoot = el("input", { type: "checkbox" });

  async function send() {
    const chosen = [...boxes.filter(({ checked }) => checked).map(({ value }) => value), await other.path()];
    if (!chosen.some(Boolean)) throw new Error("Choose at least one card.");
    await post("ingest", {
      cards: chosen.filter(Boolean),
      to: await to.path(),
      backup: await backup.path(),
      rename: rename.value,
      job: job.value,
      keep: keep.value.trim() || null,
      one_shoot: oneShoot.checked,
      creator: creator.value.trim(),
      copyright: copyright.value.trim(),
    });
    await refresh();
    dialog.close();
    openProgress();
    look();
  }

  const dialog = openDialog(
    "Copy cards",
    form(
      send,
      boxes.map((box) => el("label.row", {}, box, el("b", {}, lastPart(box.value)), el("small.name", {}, box.value))),
      field(cards.length ? "Another card or folder" : "No card is in. Insert one, or give its folder", other.nodes),
      field("Copy to", to.nodes),
      field("Backup", backup.nodes),
      el("div.pair", {}, field("File names", rename), field("Job", job)),
      el("small", {}, `A name such as {date}_{job}_{sequence} is made from ${FIELDS}`),
      el("div.pair", {}, field("Creator", creator), field("Copyright", copyright)),
      field("Number or percentage to keep", keep),
      el("label.row", {}, oneShoot, "One shoot, even if it spans several days"),
      el("div.row", {}, el("button.primary", {}, "Copy and cull"), el("small", {}, "The cards are only read.")),
    ),
  );
}

function openProgress() {
  const dialog = openDialog("Copying cards", progress);
  dialog.addEventListener("close", () => known.last?.copying || acknowledge());
}

function acknowledge() {
  localStorage.setItem(ACKNOWLEDGED, known.last?.job.id);
  for (const { key, safe } of known.last?.cards ?? []) if (safe) dismissed.add(key);
  update();
}

function verdict({ cards }) {
  const unsafe = cards.filter(({ safe }) => !safe).map(({ card }) => lastPart(card));
  if (cards.length && !unsafe.length) return { safe: true, text: "Every file is safe. The cards can be taken out." };
  return { safe: false, text: `Not every file was copied. Do not format ${unsafe.join(" or ") || "the cards"}.` };
}

const resultLine = ({ safe, text }) =>
  el(
    safe ? "p.mild" : "p",
    {},
    text,
    el("button.quiet", { onclick: openProgress }, "Details"),
    el("button.quiet", { onclick: acknowledge }, "Dismiss"),
  );

function offerLine(cards) {
  const dismiss = () => (cards.forEach(({ key }) => dismissed.add(key)), update());
  return el(
    "p.mild",
    {},
    el("bdi", {}, cards.map(({ path }) => lastPart(path)).join(" and ")),
    cards.length > 1 ? " are in the readers." : " is in the reader.",
    el("button.quiet", { onclick: openIngest }, "Copy and cull…"),
    el("button.quiet", { onclick: dismiss }, "Not now"),
  );
}

function report(last) {
  const { job, folder, copying, cards } = last;
  const largest = job.state === "done" ? shootOf(folder) : largestIn(folder);
  const { safe, text } = verdict(last);
  const culling = isRunning() ? "Culling goes on…" : capital(job.message.split("\n")[0]);
  const heading = ({ card, files }) => el("h3", {}, el("bdi", {}, lastPart(card)), ` · ${counted(files, "file")}`);
  const leave = (then) => () => (progress.closest("dialog").close(), then());
  return [
    cards.map((card) => el("section", {}, heading(card), card.disks.map((disk) => diskRow(card, disk)))),
    copying
      ? el("p", {}, job.state === "queued" ? "Waiting for other work to end…" : "Leave the cards in their readers.")
      : [el(safe ? "p.safe" : "p.fault", {}, el("b", {}, text)), el("p.dim", {}, culling)],
    el(
      "div.row",
      {},
      largest && el("button.primary", { onclick: leave(() => openShoot(largest.id)) }, "Review the photos"),
      !copying && !safe && el("button", { onclick: leave(openIngest) }, "Copy what is missing…"),
      isRunning() && el("button", { onclick: () => post(`jobs/${job.id}/cancel`) }, "Stop"),
    ),
  ];
}

function diskRow({ files, finished }, { folder, copied, present, changed, missing, safe, cause }) {
  const kinds = [[copied, "copied and verified"], [present + changed, "there already"]].filter(([count]) => count);
  const how = kinds.map(([count, words]) => `${number(count)} ${words}`).join(", ");
  let standing = el("progress", { max: files, value: files - missing, "aria-label": folder });
  if (finished && safe) standing = el("span.safe", {}, `Safe: ${how}`);
  else if (finished) {
    standing = el("span.fault", {}, `${missing ? number(missing) : "Some"} missing: ${cause || "it was stopped"}`);
  }
  return el("p.pair", {}, el("span.name.tail", { title: folder }, el("bdi", {}, folder)), standing);
}
