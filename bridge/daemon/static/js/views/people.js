// Who is in the shoot: everyone by how often they appear, or all the faces of one of them.

import { drawOptions, el, redraw } from "../dom.js";
import * as edits from "../edits.js";
import { NO_FILTERS } from "../filtering.js";
import { say } from "../notices.js";
import { change, keepersOf, personOf, refresh, roster, showTogether, work } from "../roster.js";
import { openShoot, setFilters, setSubset } from "../shoot.js";
import { state, update } from "../state.js";
import { setView } from "../viewing.js";
import { BUCKETS, counted, number, stem } from "../words.js";
import * as sheet from "./face_sheet.js";
import { ask } from "./fields.js";

const TABS = {
  Everyone: ({ hidden }) => !hidden,
  "No keeper": (person) => !person.hidden && !person.bystander && !keepersOf(person),
  Hidden: ({ hidden }) => hidden,
};
const EMPTY = {
  Everyone: "No face in this shoot is clear enough to recognise.",
  "No keeper": "Everyone is in a keeper.",
  Hidden: "Nobody is hidden.",
};

const [invitation, top, bar, empty] = [el("div.blank"), el("header"), el("div.row.actions"), el("p.dim")];
const list = el("div.roster", {}, top, bar, empty, sheet.node);
export const node = el("div.everyone", {}, invitation, list);

let tab = "Everyone";
let opened = null; // the id of the person whose faces are shown
let fault = "";
let undos = [];
let [shoot, queue] = [null, Promise.resolve()];

const chosen = () => (opened ? [opened] : sheet.targets()).map(personOf);
const idsOf = (people) => people.map(({ id }) => id);
const photo = () => state.photos.get(opened ? sheet.targets()[0] : chosen()[0].faces[0][0]);
const [one, some] = [() => sheet.targets().length === 1, () => sheet.targets().length > 0];
const areKey = () => some() && chosen().every(({ key }) => key);

const command = (key, label, possible, run) => ({ key, label, possible, run });
const ON_PEOPLE = [
  command("Enter", () => (sheet.targets().length > 1 ? "Photos together" : "Photos"), some, showPhotos),
  command("B", () => "Best frame", one, showFrame),
  command("P", () => "Keep best frame", one, keepFrame),
  command("F2", () => "Name", one, askName),
  command("K", () => (areKey() ? "Not key" : "Key person"), some, () => flip("key", "key")),
  command("H", () => (tab === "Hidden" ? "Show again" : "Hide"), some, () => flip("hide", "hidden")),
  command("M", () => "Merge", () => sheet.targets().length > 1, () => merge(chosen())),
  command("S", () => "See faces, split", one, () => open(chosen()[0].id)),
];
const ON_FACES = [
  command("Enter", () => "Open photo", one, showFrame),
  command("P", () => "Keep", one, keepFrame),
  command("F2", () => "Name", () => true, askName),
  command("S", () => "Split off as a new person", some, () => split("split")),
  command("X", () => "Not this person", some, () => split("remove")),
];
const commands = () => (roster.on ? (opened ? ON_FACES : ON_PEOPLE) : []);

/** Keys can come faster than the daemon answers, and each is about what the one before it left. */
function give(key) {
  inTurn(() => {
    const found = commands().find((one) => one.key === key);
    if (key === "Enter" && roster.on === false) return find();
    return found?.possible() && found.run();
  });
}

function inTurn(run) {
  const turn = queue.then(run);
  queue = turn.catch(() => {});
  turn.then(() => update()); // a failure here reaches the page's notices
}

export const keys = {
  ...Object.fromEntries(Object.entries(sheet.keys).map(([key, run]) => [key, () => inTurn(run)])),
  ...Object.fromEntries([...ON_PEOPLE, ...ON_FACES].map(({ key }) => [key, () => give(key)])),
  "\\": () => inTurn(() => showTab(Object.keys(TABS)[(Object.keys(TABS).indexOf(tab) + 1) % 3])),
  "Ctrl+Z": () => inTurn(() => (undos.pop() ?? (() => say("There is nothing to undo here.")))()),
  Escape: () => inTurn(() => (sheet.hasSelection() ? sheet.reset() : opened ? open(null) : setView("grid"))),
};

export function draw() {
  refresh(true);
  if (shoot !== state.shoot) [shoot, tab, fault, undos] = [state.shoot, "Everyone", "", []];
  if (!personOf(opened)) opened = null;
  [invitation.hidden, list.hidden] = [Boolean(roster.on), !roster.on];
  if (!roster.on) return drawInvitation();

  const tabs = Object.entries(TABS).map(([name, has]) => [name, roster.people.filter(has)]);
  const person = personOf(opened);
  const items = person ? person.faces.map(faceItem) : Object.fromEntries(tabs)[tab].map(personItem);
  sheet.draw(person ? `Faces of ${person.label}` : "People", items, () => give("Enter"));
  empty.textContent = items.length ? "" : EMPTY[tab];
  const counts = tabs.map(([name, people]) => [name, people.length]);
  const named = roster.people.some(({ name }) => name);
  redraw(top, [person?.label, tab, counts, named], () => (person ? personHeader(person) : header(counts, named)));
  const buttons = commands().map(({ key, label, possible }) => [key, label(), possible()]);
  redraw(bar, buttons, () => [
    buttons.map(([key, label, possible]) =>
      el("button", { onclick: () => give(key), disabled: !possible }, label, el("kbd", {}, key)),
    ),
    el("small.end", {}, el("kbd", {}, "Space"), " selects several"),
  ]);
}

function personItem(person) {
  const keepers = keepersOf(person);
  const note = `${number(keepers)} of ${number(person.faces.length)} kept`;
  const marks = [TABS["No keeper"](person) && "missing", person.name && "named"].filter(Boolean).join(" ");
  return { id: person.id, face: person.portrait, title: person.label, note, marks, badge: person.key ? "Key" : "" };
}

function faceItem(face) {
  const { name = "", bucket } = state.photos.get(face[0]) ?? {};
  return { id: face[0], face, title: stem(name), note: BUCKETS[bucket] ?? "", marks: bucket };
}

function header(counts, named) {
  const tabButton = ([name, count]) =>
    el("button", { "aria-pressed": name === tab, onclick: () => showTab(name) }, name, el("small", {}, number(count)));
  return [
    el("h2", {}, "People"),
    el("div.tabs", { role: "group", "aria-label": "Which people" }, counts.map(tabButton)),
    el("button.quiet.end", { onclick: askBest }, "Best of each…"),
    el("button.quiet", { onclick: askToSave, disabled: !named }, "Save names…"),
    el("button.quiet", { onclick: askToForget }, "Forget…"),
  ];
}

const personHeader = ({ label }) => [
  el("button.quiet", { onclick: () => open(null) }, "All people", el("kbd", {}, "Esc")),
  el("h2", {}, el("bdi", {}, label)),
  el("small", {}, "Their best frame comes first"),
];

function drawInvitation() {
  const job = state.status.jobs.find(({ kind }) => kind === "people");
  redraw(invitation, [roster.on, Boolean(job), fault, state.order.length > 0], () => {
    if (!state.order.length) return [el("h2", {}, "Who is in the shoot?"), el("p", {}, "Cull a folder first.")];
    if (job || roster.on === undefined) return el("p.late", {}, "Looking at the faces…");
    return [
      el("h2", {}, "Who is in the shoot?"),
      el("p", {}, "Face recognition groups this shoot's photos by person, and sees to it that the keepers show them."),
      el(
        "p",
        {},
        "Face data is biometric. It stays on this computer, never in a photo or a sidecar, and you can erase it here.",
      ),
      el("div.row", {}, el("button.primary", { onclick: () => give("Enter") }, "Find people")),
      el("p.fault", { role: "alert" }, fault),
    ];
  });
}

function find() {
  fault = "";
  work().then(say, (error) => ((fault = error.message), roster.on ? Promise.reject(error) : update()));
}

function showTab(name) {
  [tab, opened] = [name, null];
  sheet.reset(null);
}

function open(id) {
  sheet.reset(id ? null : opened);
  opened = id;
}

function showPhotos() {
  const ids = idsOf(chosen());
  setFilters(NO_FILTERS);
  showTogether(ids);
  setView("grid");
}

async function showFrame() {
  await openShoot(state.shoot, photo().id);
  setView("loupe");
}

async function keepFrame() {
  const tile = photo();
  await edits.markFrame({ id: tile.id, shoot: state.shoot, tile }, { action: "bucket", bucket: "keep" }, "Keep");
  undos.push(edits.undo);
}

async function perform(body, words) {
  const answer = await change(body);
  undos.push(() => answer.undo().then(() => say(`Undone: ${words}`)));
  say(words);
  sheet.reset(body.action === "merge" ? answer.person : undefined);
}

function flip(action, field) {
  const people = chosen();
  const on = !people.every((person) => person[field]);
  const words = { key: ["no longer key", "marked as key"], hide: ["shown again", "hidden"] }[action][Number(on)];
  const who = people.length > 1 ? `${number(people.length)} people` : people[0].label;
  return perform({ action, people: idsOf(people), on }, `${who}: ${words}`);
}

const merge = (people) => perform({ action: "merge", people: idsOf(people) }, `Merged ${people.length} people`);

function split(action) {
  const photos = sheet.targets();
  const words = `${counted(photos.length, "face")} ${action === "split" ? "split off" : "removed"}`;
  return perform({ action, people: [opened], photos }, words);
}

function askName() {
  const [person] = chosen();
  const input = el("input", { value: person.name, maxlength: 100, "aria-label": "Name", autocomplete: "off" });
  const typed = () => input.value.trim().toLowerCase();
  const others = roster.people.filter(({ id, name }) => name && id !== person.id);
  const namesake = () => others.find(({ name }) => name.toLowerCase() === typed());
  const submit = ask(`Name ${person.label}`, input, "Save", () =>
    namesake()
      ? merge([namesake(), person])
      : perform({ action: "name", people: [person.id], name: input.value }, "Name saved"),
  );
  input.oninput = () => (submit.textContent = namesake() ? `Merge with ${namesake().name}` : "Save");
}

function askBest() {
  const input = el("input", { type: "number", value: 1, min: 1, max: 999, required: true });
  const about = "For headshots and school days. You can then select them all to keep or export them.";
  const content = [el("label.row", {}, "Frames for each person", input), el("p.dim", {}, about)];
  ask("The best of each person", content, "Show them", () => {
    const count = Number(input.value);
    const ids = roster.people.flatMap(({ faces, usable }) => faces.slice(0, Math.min(usable, count)).map(([id]) => id));
    setFilters(NO_FILTERS);
    setSubset("best", { label: `Best ${number(count)} of each person`, ids });
    setView("grid");
  });
}

function askToSave() {
  const about =
    "Each name goes into the sidecars as a keyword and a face region. " +
    "Editors copy keywords into exported files, so your clients may see them.";
  ask("Save names in the sidecars", el("p", {}, about), "Save names", () => work("/save-names").then(say));
}

function askToForget() {
  const about =
    "This erases this shoot's face data, and the names and choices that you made here. " +
    "It cannot be undone. Names saved in sidecars stay there.";
  ask("Forget these people", el("p", {}, about), "Forget", async () => {
    say(await work("/forget"));
    undos = [];
  });
}

const who = el("select", { "aria-label": "Person", onchange: narrow });

function narrow() {
  showTogether([...(state.subsets.people ? roster.together : []), who.value]);
  who.value = "";
}

/** The control in the bar of filters. Each person chosen narrows it to the photos that show them too. */
export const filter = {
  node: who,
  draw() {
    refresh(false);
    const shown = state.subsets.people ? roster.together : [];
    const options = roster.people
      .filter(({ id, hidden }) => !hidden && !shown.includes(id))
      .map(({ id, label, faces }) => [id, `${label} (${number(faces.length)})`]);
    drawOptions(who, [["", shown.length ? "Also with…" : "Anyone"], ...options]);
    who.hidden = !options.length;
  },
};
