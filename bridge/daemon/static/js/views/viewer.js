// One large picture: fitted, or at 100%. A click zooms, a drag pans, and a swipe moves on.

import { clamp, el } from "../dom.js";
import { clear, show } from "../pictures.js";

const DRAG = 6; // pixels that a click may slip
const SWIPE = 60;

let lastFullEdge = 6000; // stands in until a photo's own pixels have come

export class Viewer {
  #images = Object.fromEntries(["thumbnail", "preview", "full"].map((kind) => [kind, this.#image(kind)]));
  #crop = el("div.crop", { hidden: true });
  #canvas = el("div.canvas", {}, Object.values(this.#images), this.#crop);
  #note = el("p.note", { role: "status" });
  #centre = null;
  #drag = null;
  aspect = 1.5;

  /** `on` has `tap(point)`, `pan(point)` and `swipe(steps)`, where a point is in fractions of the picture. */
  constructor(on) {
    this.on = on;
    this.node = el("div.viewer", {}, this.#canvas, this.#note);
    this.node.onpointerdown = (event) => this.#press(event);
    this.node.onpointermove = (event) => this.#move(event);
    this.node.onpointerup = (event) => this.#release(event);
    this.node.onpointercancel = () => (this.#drag = null);
    new ResizeObserver(() => this.#layOut()).observe(this.node);
  }

  /** `centre` is the point in the middle at 100%, or null to fit. `box` is a crop to draw. */
  show(photo, centre = null, box = null) {
    const { thumbnail, preview, full } = this.#images;
    this.node.dataset.id = photo.id;
    preview.alt = photo.name;
    show(thumbnail, photo, "thumbnail");
    show(preview, photo, "preview");
    if (centre) show(full, photo, "full");
    else clear(full);
    if (!this.#canvas.querySelector('[data-state="failed"]')) this.#note.textContent = "";
    this.#centre = centre;
    this.#crop.hidden = !box;
    if (box)
      this.#crop.style.inset = [box[1], 1 - box[2], 1 - box[3], box[0]].map((part) => `${part * 100}%`).join(" ");
    this.#layOut();
  }

  #image(kind) {
    const onrefused = ({ detail }) => (this.#note.textContent = detail);
    return el(`img.${kind}`, { alt: "", draggable: "false", onload: () => this.#layOut(), onrefused });
  }

  #layOut() {
    const { thumbnail, preview, full } = this.#images;
    const known = [full, preview, thumbnail].find((image) => image.complete && image.naturalWidth);
    const aspect = known ? known.naturalWidth / known.naturalHeight : this.aspect;
    if (known === full) lastFullEdge = Math.max(full.naturalWidth, full.naturalHeight);
    const { clientWidth: across, clientHeight: down } = this.node;
    const width = this.#centre
      ? (lastFullEdge * Math.min(1, aspect)) / devicePixelRatio
      : Math.min(across, down * aspect);
    const height = width / aspect;
    const offset = (room, size, middle) =>
      Math.round(size > room ? clamp(room / 2 - middle * size, room - size, 0) : (room - size) / 2);
    const { x, y } = this.#centre ?? { x: 0.5, y: 0.5 };
    const place = { width, height, left: offset(across, width, x), top: offset(down, height, y) };
    for (const [name, pixels] of Object.entries(place)) this.#canvas.style[name] = `${pixels}px`;
    this.node.classList.toggle("zoomed", Boolean(this.#centre));
    const reshaped = Math.abs(aspect - this.aspect) > 0.05;
    this.aspect = aspect;
    if (reshaped) this.on.reshape?.();
  }

  #pointAt(x, y) {
    const { left, top, width, height } = this.#canvas.getBoundingClientRect();
    return { x: clamp((x - left) / width, 0, 1), y: clamp((y - top) / height, 0, 1) };
  }

  #press({ button, isPrimary, pointerId, clientX, clientY }) {
    if (button || !isPrimary) return;
    const { left, top, width, height } = this.node.getBoundingClientRect();
    this.#drag = { x: clientX, y: clientY, from: this.#pointAt(left + width / 2, top + height / 2), moved: false };
    this.node.setPointerCapture(pointerId);
  }

  #move({ isPrimary, clientX, clientY }) {
    if (!this.#drag || !isPrimary) return;
    const { x, y, from } = this.#drag;
    this.#drag.moved ||= Math.hypot(clientX - x, clientY - y) > DRAG;
    if (!this.#drag.moved || !this.#centre) return;
    const { clientWidth, clientHeight } = this.#canvas;
    this.on.pan({ x: from.x - (clientX - x) / clientWidth, y: from.y - (clientY - y) / clientHeight });
  }

  #release({ isPrimary, clientX, clientY }) {
    if (!this.#drag || !isPrimary) return;
    const { x, moved } = this.#drag;
    this.#drag = null;
    if (!moved) this.on.tap(this.#pointAt(clientX, clientY));
    else if (!this.#centre && Math.abs(clientX - x) > SWIPE) this.on.swipe(Math.sign(x - clientX));
  }
}
