// What an archive is about: its topics, its rare photos, photos like a chosen one, and the open shoot's chapters.

import { get, post } from "../api.js";
import { el, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { show } from "../pictures.js";
import { openShoot, setSubset } from "../shoot.js";
import { state, update } from "../state.js";
import { runJob } from "../sync.js";
import { setView } from "../viewing.js";
import { capital, counted, lastPart, number } from "../words.js";
import { ask } from "./fields.js";

const content = el("div");
export const node = el("div.topics", {}, content);

let archive; // the daemon's survey: undefined until asked for, and null while there is none
let searching = false;
let fault = "";
let trail = []; // the lists of photos that were opened, one from another
let day = { shoot: null, size: 0, chapters: [] };
let turn = 0; // counts the changes to all of these

export const keys = {
  Left: () => moveFocus(-1, 0),
  Right: () => moveFocus(1, 0),
  Up: () => moveFocus(0, -1),
  Down: () => moveFocus(0, 1),
  Escape: back,
};

export function draw() {
  if (archive === undefined && !searching) attempt(load);
  if (day.shoot !== state.shoot || day.size !== state.order.length) loadChapters();
  redraw(content, [turn, state.folders.length], () =>
    trail.length ? sheet(trail.at(-1)) : [chapters(), archive ? overview() : invitation()],
  );
}

async function loadChapters() {
  const asked = (day = { shoot: state.shoot, size: state.order.length, chapters: [] });
  // Without the scene model there are no names, and the view does without chapters.
  if (asked.size) Object.assign(asked, await get(`shoots/${asked.shoot}/chapters`).catch(() => ({})));
  changed();
}

function chapters() {
  const row = ({ name, photos }, place) => {
    const open = () => {
      setSubset("chapter", { label: capital(name), ids: photos });
      setView("grid");
    };
    const save = async (name) => Object.assign(day, await post(`shoots/${day.shoot}/chapters/${place}`, { name }));
    return el(
      "span",
      {},
      el("button", { onclick: open }, el("bdi", {}, capital(name)), el("small", {}, number(photos.length))),
      renameButton(name, save),
    );
  };
  return (
    day.chapters.length > 1 && [
      el("header", {}, el("h2", {}, "Chapters of this shoot")),
      el("div.chapters", {}, day.chapters.map(row)),
    ]
  );
}

function renameButton(name, save) {
  function onclick() {
    const input = el("input", { value: capital(name), maxlength: 100, "aria-label": "Name" });
    const hint = el("p.dim", {}, "Leave it empty to get the automatic name back.");
    ask("Rename", [input, hint], "Save", () => save(input.value).then(changed));
  }
  return el("button.quiet", { onclick, title: "Rename", "aria-label": `Rename ${name}` }, icon("rename"));
}

export function showLike(photo) {
  const view = state.view;
  if (view !== "topics") trail = [];
  attempt(async () => {
    const route = `topics/photos/${photo.id}/like`;
    // The photo may be newer than the survey, or there may be none yet.
    const answer = await get(route).catch(() => survey().then(() => get(route)));
    if (!archive) await load();
    enter({ title: `Like ${photo.name}`, lead: answer.photo, photos: answer.photos, view });
  });
  setView("topics");
}

function back() {
  const { view = "topics", from = 0 } = trail.pop() ?? { view: "grid" };
  changed();
  setView(view);
  queueMicrotask(() => node.scrollTo(0, from));
}

const load = async () => (archive = (await get("topics")).archive);

async function survey() {
  [archive, trail] = [null, []];
  changed();
  const job = await runJob("topics");
  if (job.state !== "done") throw new Error(job.message);
  await load();
}

async function attempt(work) {
  [searching, fault] = [true, ""];
  changed();
  await work().catch((error) => ([archive, fault] = [archive ?? null, error.message]));
  searching = false;
  changed();
}

function changed() {
  turn += 1;
  update();
}

function enter(list) {
  trail.push({ ...list, from: node.scrollTop });
  node.scrollTo(0, 0);
  changed();
}

async function openTopic({ number: place, name }, earlier = []) {
  const { photos, more } = await get(`topics/${place}?start=${earlier.length}`);
  const all = [...earlier, ...photos];
  const list = { photos: all, more: more && (() => openTopic({ number: place, name }, all)) };
  async function rename(name) {
    ({ archive } = await post(`topics/${place}`, { name }));
    trail.at(-1).title = capital(archive.topics[place].name);
  }
  if (!earlier.length) return enter({ ...list, title: capital(name), rename });
  Object.assign(trail.at(-1), list);
  changed();
}

function invitation() {
  if (searching)
    return el(
      "div.blank.late",
      {},
      el("h2", {}, "Looking through the photos"),
      el("p", {}, "Those that were culled take a moment. The others are opened once."),
    );
  const about = "Group the photos in your folders by what they show, and bring up the rare ones. No file is changed.";
  const start = el(
    "button.primary",
    { onclick: () => attempt(survey), disabled: !state.folders.length },
    "Find topics",
  );
  return el(
    "div.blank",
    {},
    el("h2", {}, "What is in the archive?"),
    el("p", {}, state.folders.length ? about : "Add a folder first."),
    el("div.row", {}, start),
    el("p.fault", {}, fault),
  );
}

function overview() {
  const { photos, topics, rare, labels } = archive;
  const card = (topic) =>
    el(
      "button.topic",
      { onclick: () => openTopic(topic) },
      el("span.cover", {}, topic.cover.map(thumbnail)),
      el("b", {}, capital(topic.name)),
      el("small", {}, counted(topic.photos, "photo")),
    );
  const again = el("button.quiet", { onclick: () => attempt(survey) }, "Find again");
  return [
    el(
      "header",
      {},
      el("h2", {}, `${counted(topics.length, "topic")} in ${counted(photos, "photo")}`),
      el("span.fault", {}, fault),
      again,
    ),
    el("div.cards", {}, topics.map(card)),
    rare.length > 0 && [el("header", {}, el("h2", {}, "Rare and unusual")), el("div.sheet", {}, rare.map(contact))],
    el("header", {}, el("h2", {}, "Commonest labels")),
    el(
      "p.labels",
      {},
      labels.map(([label, count]) => el("span", {}, label, el("small", {}, number(count)))),
    ),
  ];
}

function sheet({ title, lead, photos, more, rename }) {
  const review =
    lead?.shoot &&
    el("button", { onclick: () => openShoot(lead.shoot, lead.id).then(() => setView("loupe")) }, "Open in its shoot");
  return [
    el("header", {}, el("button", { onclick: back }, "Back"), el("h2", {}, el("bdi", {}, title)), rename && renameButton(title, rename)),
    lead &&
      el(
        "div.lead",
        {},
        show(el("img", { alt: lead.name }), asPhoto(lead), "preview"),
        el("div", {}, el("bdi", {}, lead.path), el("p.dim", {}, lead.labels.join(", ")), review),
      ),
    el("div.sheet", {}, photos.map(contact)),
    more && el("button.more", { onclick: more }, "Show more"),
  ];
}

const asPhoto = (photo) => ({ ...photo, source: "topics/photos" });

function contact(photo) {
  const name = lastPart(photo.path);
  return el(
    "button",
    { title: `More like ${name}`, onclick: () => showLike({ id: photo.id, name }) },
    thumbnail(photo),
    el("bdi.name", {}, name),
  );
}

const lazily = new WeakMap();
const nearScreen = new IntersectionObserver(
  (changes) =>
    changes
      .filter((change) => change.isIntersecting)
      .forEach(({ target }) => show(target, lazily.get(target), "thumbnail")),
  { root: node, rootMargin: "400px" },
);

function thumbnail(photo) {
  const image = el("img", { alt: "" });
  lazily.set(image, asPhoto(photo));
  nearScreen.observe(image);
  return image;
}

/** To the nearest button in that direction. */
function moveFocus(across, down) {
  const buttons = [...content.querySelectorAll(".chapters button, .cards button, .sheet button, .blank button, .more")];
  if (!buttons.includes(document.activeElement)) return buttons[0]?.focus();
  if (across) return buttons[buttons.indexOf(document.activeElement) + across]?.focus();
  const from = document.activeElement.getBoundingClientRect();
  const beyond = buttons
    .map((button) => ({ button, box: button.getBoundingClientRect() }))
    .filter(({ box }) => (box.y - from.y) * down > 1);
  const distance = ({ box }) => Math.hypot(box.x - from.x, (box.y - from.y) * 10);
  beyond.sort((a, b) => distance(a) - distance(b))[0]?.button.focus();
}
