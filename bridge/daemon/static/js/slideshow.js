// The slideshow page. Guests see it, so it shows pictures and nothing else, and carries on when the daemon is away.

import { follow, getBlob } from "./api.js";
import { el, fullScreen } from "./dom.js";

const SECONDS_A_SLIDE = 6;
const WAITING = "The next pictures will appear here.";

const message = el("p.message", {}, WAITING);
document.body.append(message, el("p.hint", {}, "Click or press F for full screen"));

let slides = new Map(); // by photo id, newest first: its crop, and its picture once that has been fetched
let [showing, timer] = [null, null];

function received({ photos }) {
  const fresh = photos.find(({ id }) => !slides.has(id));
  slides = new Map(photos.map((photo) => [photo.id, slides.get(photo.id) ?? photo]));
  message.textContent = WAITING;
  if (fresh) show(fresh.id);
  else if (!slides.has(showing)) advance(1);
}

function failed({ status }) {
  const refused = [401, 403].includes(status);
  if (refused) received({ photos: [] });
  message.textContent = refused ? "Open the slideshow link that Cullbridge printed." : "Waiting for Cullbridge.";
}

function advance(steps) {
  const ids = [...slides.keys()];
  if (ids.length) show(ids.at((ids.indexOf(showing) + steps) % ids.length));
  else document.querySelectorAll(".slide").forEach((slide) => slide.remove());
}

async function show(id) {
  showing = id;
  clearTimeout(timer);
  timer = setTimeout(advance, SECONDS_A_SLIDE * 1000, 1);
  const slide = slides.get(id);
  slide.canvas ??= await paint(slide).catch(() => null); // on a fault the last picture stays until the next turn
  const onScreen = [...document.querySelectorAll(".slide")];
  if (!slide.canvas || showing !== id || !slides.has(id) || onScreen.at(-1) === slide.canvas) return;
  onScreen.slice(0, -1).forEach((old) => old.remove());
  document.body.append(slide.canvas);
}

async function paint({ id, crop }) {
  const picture = await createImageBitmap(await getBlob(`slideshow/${id}`));
  const [left, top, right, bottom] = (crop ?? [0, 0, 1, 1]).map((part, index) =>
    Math.round(part * (index % 2 ? picture.height : picture.width)),
  );
  const canvas = el("canvas.slide", { width: right - left, height: bottom - top, "data-id": id });
  canvas.getContext("2d").drawImage(picture, -left, -top);
  picture.close();
  return canvas;
}

const stayAwake = () => document.hidden || navigator.wakeLock?.request().catch(() => {});

addEventListener("click", fullScreen);
addEventListener("keydown", ({ key }) => {
  if (key.toLowerCase() === "f") fullScreen();
  else if (key === "ArrowLeft" || key === "ArrowRight") advance(key === "ArrowLeft" ? -1 : 1);
});
document.addEventListener("visibilitychange", stayAwake);
stayAwake();
follow("slideshow", 1, received, failed);
