// The tethered view: each frame as it arrives, with what to do about it, readable from across the studio.

import { follow, post } from "../api.js";
import { focusPoint } from "../details.js";
import { el, redraw } from "../dom.js";
import { markFrame, redo, undo } from "../edits.js";
import { show } from "../pictures.js";
import { nameSpares, openShoot } from "../shoot.js";
import { update } from "../state.js";
import { openSlideshow, setView } from "../viewing.js";
import { BUCKET_KEYS, BUCKETS, capital, counted, LABEL_KEYS, lastPart } from "../words.js";
import { openDialog } from "./dialog.js";
import { field, folderInput, form } from "./fields.js";
import { bucketMark, starMarks } from "./marks.js";
import { Viewer } from "./viewer.js";

const BURST = 20;
const SECONDS_A_LOOK = 0.15;

const camera = el("div.camera");
const advice = el("p.advice", { role: "status" });
const viewer = new Viewer({
  tap: (point) => look(chosen(), centre ? null : point),
  pan: (point) => look(chosen(), point),
  swipe: step,
});
const recent = el("div.recent");
const empty = el("div.blank");
export const node = el("div.live", {}, camera, empty, viewer.node, advice, recent);

let live = null; // the daemon's last answer
let picked = null; // the frame that is being examined, which new ones do not displace
let [centre, following] = [null, null];

const chosen = () => picked ?? live?.photos[0];
const place = () => live.photos.findIndex(({ id }) => id === chosen().id);
const shoot = (frames) => post("live/trigger", { frames });
const zoom = () => chosen() && look(chosen(), centre ? null : focusPoint(chosen()));
const marking = (key, body, words) => [key, () => chosen() && markFrame(chosen(), body, words)];

export const keys = {
  ...Object.fromEntries([
    ...Object.entries(BUCKET_KEYS).map(([bucket, key]) => marking(key, { action: "bucket", bucket }, BUCKETS[bucket])),
    ...Object.entries(LABEL_KEYS).map(([key, label]) => marking(key, { action: "label", label }, `${label} label`)),
    ...[0, 1, 2, 3, 4, 5].map((stars) => marking(stars, { action: "stars", stars }, counted(stars, "star"))),
    marking("Backspace", { action: "withdraw" }, "Cullbridge's verdict"),
  ]),
  "Ctrl+Z": undo,
  "Ctrl+Shift+Z": redo,
  Left: () => step(-1),
  Right: () => step(1),
  Home: newest,
  Z: zoom,
  Space: zoom,
  E: () => review("loupe"),
  W: () => review("people"),
  F12: () => shoot(1),
  "Shift+F12": () => shoot(BURST),
};

export function draw() {
  if (!following) follow("live", SECONDS_A_LOOK, received, () => {}, (following = new AbortController()).signal);
  const frame = chosen();
  viewer.node.hidden = advice.hidden = recent.hidden = !frame;
  camera.hidden = !live?.camera;
  empty.hidden = Boolean(frame);
  redraw(camera, [live?.folder, live?.camera, live?.failures, frame?.id], () => live?.camera && cameraBar(frame));
  if (!frame) return redraw(empty, [Boolean(live), live?.folder], nothingYet);
  const { tile } = frame;
  const again = frame.again && !tile.yours;
  const says = tile.yours ? `${BUCKETS[tile.bucket]}, by you` : `${BUCKETS[tile.bucket]}: ${frame.advice}`;
  viewer.show(tile, centre);
  advice.dataset.bucket = again ? "reject" : tile.bucket;
  redraw(advice, [says, tile, place() !== 0], () => [
    again ? el("b.again", {}, capital(frame.advice)) : el("b", {}, says),
    el("bdi", {}, tile.name),
    starMarks(tile),
    place() !== 0 && el("button", { onclick: newest, title: "Home" }, "Go to the newest"),
  ]);
  redraw(
    recent,
    live.photos.map(({ id, tile }) => [id, tile.bucket, tile.yours]),
    () => live.photos.map(thumbnail),
  );
  for (const button of recent.children) button.ariaPressed = button.value === frame.id;
}

export function rest() {
  following?.abort();
  following = null;
}

function received(answer) {
  for (const { tile } of answer.photos) nameSpares(tile);
  if (answer.folder !== live?.folder) picked = centre = null;
  picked &&= answer.photos.find(({ id }) => id === picked.id) ?? picked;
  live = answer;
  update();
}

/** Go on in another view, with the tethered shoot and not whichever was open before. */
async function review(view) {
  if (chosen()) await openShoot(chosen().shoot, chosen().id);
  setView(view);
}

function step(steps) {
  if (chosen()) look(live.photos[(place() < 0 ? live.photos.length : place()) + steps] ?? chosen());
}

function newest() {
  if (live?.photos.length) look(live.photos[0]);
}

function look(frame, at = null) {
  [picked, centre] = [at || frame.id !== live.photos[0]?.id ? frame : null, at];
  update();
}

function cameraBar(frame) {
  const { state, name, message, can_trigger: ready } = live.camera;
  const trigger = (frames, text) => el("button", { disabled: !ready, onclick: () => shoot(frames) }, text);
  const source = state === "hot folder" ? `Hot folder ${live.folder}` : name;
  const failure = live.failures.at(-1);
  return [
    el(message ? "p.troubled" : "p", {}, el("bdi", {}, [source, message].filter(Boolean).join(": "))),
    failure && el("span.fault", {}, `${lastPart(failure.path)}: ${failure.error}`),
    el(
      "div.row.end",
      {},
      state !== "hot folder" && [trigger(1, "Shoot"), trigger(BURST, `Burst of ${BURST}`)],
      state !== "hot folder" && el("button", { onclick: () => post("live/release") }, "Let go of the camera"),
      state === "hot folder" && el("button", { onclick: openTether }, "Tether…"),
      frame && el("button", { onclick: () => review("loupe") }, "Review"),
      el("button", { onclick: openSlideshow }, "Slideshow"),
    ),
  ];
}

function nothingYet() {
  if (!live) return el("p.late", {}, "Loading…");
  if (live.folder) return [el("h2", {}, "Take a picture"), el("p", {}, "Each frame appears here with its verdict.")];
  return [
    el("h2", {}, "Nothing is tethered"),
    el("p", {}, "Plug a camera in, or use the folder that your tethering program saves to."),
    el("button.primary", { onclick: openTether }, "Tether…"),
  ];
}

function openTether() {
  const folder = folderInput({ value: live.folder, required: true, autofocus: true });
  const start = async (source) => {
    await post("live", { path: await folder.path(), camera: source === "camera" });
    dialog.close();
  };
  const buttons = [
    el("button.primary", { value: "camera" }, "Connect to the camera"),
    el("button", { value: "folder" }, "Another program saves here"),
  ];
  const dialog = openDialog(
    "Tether",
    form(start, field("Folder for new frames", folder.nodes), el("div.row", {}, buttons)),
  );
}

function thumbnail(frame) {
  const photo = frame.tile;
  return el(
    "button",
    { value: photo.id, title: frame.advice, onclick: () => look(frame) },
    show(el("img", { alt: photo.name }), photo, "thumbnail"),
    bucketMark(photo),
  );
}
