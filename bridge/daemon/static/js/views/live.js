// The tethered view: each frame as it arrives, with what to do about it, readable from across the studio.

import { follow, post } from "../api.js";
import { focusPoint } from "../details.js";
import { el, redraw } from "../dom.js";
import { show } from "../pictures.js";
import { openShoot } from "../shoot.js";
import { update } from "../state.js";
import { openSlideshow, setView } from "../viewing.js";
import { capital, lastPart } from "../words.js";
import { bucketMark } from "./marks.js";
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
let [picked, centre, following] = [null, null, null];

const chosen = () => live?.photos.find(({ id }) => id === picked) ?? live?.photos[0];
const shoot = (frames) => post("live/trigger", { frames });
const review = (frame) => openShoot(frame.shoot, frame.id).then(() => setView("loupe"));
const zoom = () => chosen() && look(chosen(), centre ? null : focusPoint(chosen()));
const asPhoto = ({ id, path, bucket }) => ({ id, bucket, name: lastPart(path), digest: "" });

export const keys = {
  Left: () => step(-1),
  Right: () => step(1),
  Z: zoom,
  Space: zoom,
  E: () => (chosen() ? review(chosen()) : setView("loupe")),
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
  if (!frame) return redraw(empty, [live?.folder], nothingYet);
  viewer.show(asPhoto(frame), centre);
  advice.dataset.bucket = frame.again ? "reject" : frame.bucket;
  redraw(advice, [frame.advice, frame.path], () => [
    el(frame.again ? "b.again" : "b", {}, capital(frame.advice)),
    el("bdi", {}, lastPart(frame.path)),
  ]);
  redraw(
    recent,
    live.photos.map(({ id, bucket }) => [id, bucket]),
    () => live.photos.map(thumbnail),
  );
  for (const button of recent.children) button.ariaPressed = button.value === frame.id;
}

export function rest() {
  following?.abort();
  following = null;
}

function received(answer) {
  if (answer.photos[0]?.id !== live?.photos[0]?.id) picked = centre = null;
  live = answer;
  update();
}

function step(steps) {
  if (chosen()) look(live.photos[live.photos.indexOf(chosen()) + steps] ?? chosen());
}

function look(frame, at = null) {
  [picked, centre] = [frame.id, at];
  update();
}

function cameraBar(frame) {
  const { state, name, message, can_trigger: ready } = live.camera;
  const trigger = (frames, text) => el("button", { disabled: !ready, onclick: () => shoot(frames) }, text);
  const says = state === "hot folder" ? `Hot folder: ${live.folder}` : [name, message].filter(Boolean).join(": ");
  const failure = live.failures.at(-1);
  return [
    el("p", { "data-state": state }, el("bdi", {}, says)),
    failure && el("span.fault", {}, `${lastPart(failure.path)}: ${failure.error}`),
    el(
      "div.row.end",
      {},
      state !== "hot folder" && [trigger(1, "Shoot"), trigger(BURST, `Burst of ${BURST}`)],
      frame && el("button", { onclick: () => review(frame) }, "Review"),
      el("button", { onclick: openSlideshow }, "Slideshow"),
    ),
  ];
}

function nothingYet() {
  if (!live) return el("p.late", {}, "Loading…");
  if (live.folder) return [el("h2", {}, "Take a picture"), el("p", {}, "Each frame appears here with its verdict.")];
  const how = [
    "Run ",
    el("code", {}, "cullbridge tether DIR"),
    " with the camera plugged in, or with the folder that your tethering software saves to.",
  ];
  return [el("h2", {}, "Nothing is tethered"), el("p", {}, how)];
}

function thumbnail(frame) {
  const photo = asPhoto(frame);
  return el(
    "button",
    { value: photo.id, title: frame.advice, onclick: () => look(frame) },
    show(el("img", { alt: photo.name }), photo, "thumbnail"),
    bucketMark(photo),
  );
}
