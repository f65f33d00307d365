// A run of thumbnails, for the grid and the filmstrip. Frames of one stack share a band.

import { arrangeChildren, el, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { show } from "../pictures.js";
import { goTo } from "../selection.js";
import { state } from "../state.js";
import { setView } from "../viewing.js";
import { capital } from "../words.js";
import { bucketMark, faultMarks, highlightMark, shortName, starMarks } from "./marks.js";

export function drawTiles(list, photos) {
  const old = new Map([...list.children].map((tile) => [tile.dataset.id, tile]));
  const tiles = photos.map((photo) => old.get(photo.id) ?? newTile(photo.id));
  arrangeChildren(list, tiles);
  tiles.forEach((tile, index) => drawTile(tile, photos[index]));
}

function newTile(id) {
  function onclick({ target, shiftKey, ctrlKey, metaKey, pointerType }) {
    const toggle = ctrlKey || metaKey || Boolean(target.closest(".tick"));
    if (pointerType === "touch" && id === state.current && !toggle && state.view === "grid") setView("loupe");
    else goTo(state.photos.get(id), { range: shiftKey, toggle });
  }
  const ondblclick = ({ target }) => target.closest(".tick") || setView("loupe");
  const picture = el("div.picture", {}, el("img", { alt: "", draggable: "false" }));
  return el(
    "div.tile",
    { role: "option", "data-id": id, onclick, ondblclick },
    picture,
    el("div.caption"),
    el("span.tick", {}, icon("keep")),
  );
}

function drawTile(tile, photo) {
  const size = state.stacks.get(photo.stack).length;
  const joins = (side) => state.shown[photo.index + side]?.stack === photo.stack;
  const looks = { current: photo.id === state.current, stacked: size > 1, first: !joins(-1), last: !joins(1) };
  for (const [name, on] of Object.entries(looks)) tile.classList.toggle(name, on);
  tile.dataset.bucket = photo.bucket;
  tile.ariaSelected = state.selected.has(photo.id);
  show(tile.querySelector("img"), photo, "thumbnail");
  const { bucket, yours, stars, label, rank, name, reasons, highlight, moments } = photo;
  redraw(
    tile.querySelector(".caption"),
    [bucket, yours, stars, label, rank, name, reasons, size, highlight, moments],
    () => [
      size > 1 &&
        el(rank <= 1 ? "span.rank.best" : "span.rank", {}, rank <= 1 ? [icon("stack"), size] : `${rank}/${size}`),
      el("p", {}, bucketMark(photo), shortName(photo), faultMarks(photo), highlightMark(photo), starMarks(photo)),
      el("p.why", {}, capital(reasons[0] ?? moments[0] ?? "")),
    ],
  );
}
