// What the keepers of a shoot cover: its key moments and people.

import { get } from "../api.js";
import { el } from "../dom.js";
import { whenSaved } from "../edits.js";
import { keepers } from "../shoot.js";
import { state } from "../state.js";
import { capital, counted } from "../words.js";
import { openDialog } from "./dialog.js";

export async function openCoverage() {
  const content = el("div.coverage", {}, el("p.late", {}, "Loading…"));
  openDialog("What the keepers cover", content);
  await whenSaved();
  const { coverage } = await get(`shoots/${state.shoot}/coverage`).catch(({ message }) => ({ coverage: [message] }));
  content.replaceChildren(
    el("b", {}, `${counted(keepers(), "keeper")} of ${counted(state.order.length, "photo")}`),
    ...coverage.map((line) => el("p", {}, capital(line))),
  );
}
