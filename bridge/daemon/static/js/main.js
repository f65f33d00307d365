// Puts the page together. A view is a module with a `node`, a `draw` that brings it in line with the state,
// and perhaps a `rest` for when it is hidden.

import { COMMANDS, onKey } from "./commands.js";
import { el } from "./dom.js";
import * as notices from "./notices.js";
import { restorePlace } from "./place.js";
import { isReviewing, state, watch } from "./state.js";
import { keepUp } from "./sync.js";
import * as blank from "./views/blank.js";
import * as filmstrip from "./views/filmstrip.js";
import * as filters from "./views/filters.js";
import * as grid from "./views/grid.js";
import * as header from "./views/header.js";
import { openHelp } from "./views/help.js";
import { offer } from "./views/ingest.js";
import * as live from "./views/live.js";
import * as panel from "./views/panel.js";
import * as panes from "./views/panes.js";
import * as people from "./views/people.js";
import * as toolbar from "./views/toolbar.js";
import * as topics from "./views/topics.js";
import * as trouble from "./views/trouble.js";

const hasShoot = () => isReviewing() && state.order.length > 0 && state.link !== "signed out";
const hasPhotos = () => hasShoot() && state.shown.length > 0;
const inView = (view) => state.view === view && state.link !== "signed out";

const WHEN_SHOWN = new Map([
  [header, () => true],
  [trouble, () => true],
  [offer, () => state.link === "online"],
  [filters, hasShoot],
  [blank, () => !hasPhotos() && !["live", "people", "topics"].some(inView)],
  [grid, () => hasPhotos() && state.view === "grid"],
  [panes, () => hasPhotos() && state.view !== "grid"],
  [filmstrip, () => hasPhotos() && state.view !== "grid"],
  [panel, () => hasPhotos() && state.panel],
  [toolbar, hasShoot],
  [live, () => inView("live")],
  [people, () => inView("people")],
  [topics, () => inView("topics")],
]);

const stage = el(
  "div.stage",
  {},
  [blank, grid, panes, filmstrip, live, people, topics].map(({ node }) => node),
);
document.body.append(
  header.node,
  trouble.node,
  offer.node,
  filters.node,
  el("main", {}, stage, panel.node),
  toolbar.node,
  notices.node,
);
header.keys.onclick = () => openHelp(COMMANDS);

watch(() => {
  for (const [view, isShown] of WHEN_SHOWN) view.node.hidden = !isShown();
  for (const view of WHEN_SHOWN.keys()) view[view.node.hidden ? "rest" : "draw"]?.();
});
addEventListener("keydown", onKey);
// After a click the keys belong to the photos again, not to the control that was clicked.
let clicked = null;
addEventListener("pointerdown", ({ target }) => {
  if (target instanceof Element)
    clicked = target.closest("dialog") ? null : target.closest("button, select, [type=range]");
});
addEventListener("click", () => clicked?.matches("select") || clicked?.blur());
addEventListener("change", () => clicked?.blur());
addEventListener("keyup", () => (clicked = null));
addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key !== "Enter" || !(target instanceof HTMLElement && target.matches(":is(.filters, .top) :is(input, select)")))
    return;
  event.preventDefault();
  target.blur();
});
addEventListener("unhandledrejection", ({ reason }) => notices.complain(reason));

restorePlace(Object.keys(header.VIEWS));
keepUp();
