// Keeping up with the daemon: its jobs, folders and shoots, and changes made elsewhere.

import { Offline, get, pause, post } from "./api.js";
import { el } from "./dom.js";
import { NO_FILTERS } from "./filtering.js";
import { complain, offer } from "./notices.js";
import { retryFailed } from "./pictures.js";
import { openShoot, refreshShoot, shootOf } from "./shoot.js";
import { state, update } from "./state.js";
import { openDialog } from "./views/dialog.js";
import { lastPart } from "./words.js";

const LOOKS_A_FOLDER_CHECK = 3;
const LOOKS_OF_PATIENCE = 20;
const MANY_PHOTOS = 250;
let [looks, absences] = [0, 0];
let seen = null; // the daemon's state at the last full look

export async function keepUp() {
  // What the address names is fetched first, so that the photos do not wait for the lists.
  if (state.shoot) await openShoot(state.shoot, state.current).catch(() => {});
  for (;;) {
    if (!document.hidden || state.link === "starting") await look();
    await pause(1);
  }
}

export async function look(everything = false) {
  try {
    const status = await get("status");
    const now = JSON.stringify([status.cursor, status.jobs.map(({ id }) => id)]);
    const saving = state.unsaved ? await get("edits/progress") : {};
    update({ status, saving, link: "online" });
    if (saving.total > MANY_PHOTOS && !everything) return; // the change's own answer will bring their tiles
    if (now !== seen || everything || absences) await catchUp(everything);
    else if (++looks % LOOKS_A_FOLDER_CHECK === 0) takeFolders(await get("folders")); // one may have gone, or come back
    seen = now;
  } catch (error) {
    seen = null;
    if (error instanceof Offline) update({ link: "offline" });
    else if ([401, 403].includes(error.status)) update({ link: "signed out" });
    else complain(error);
  }
}

async function catchUp(asked) {
  const [{ shoots }, folders] = await Promise.all([get("shoots"), get("folders")]);
  const isListed = shoots.some(({ id }) => id === state.shoot);
  // A shoot is not listed while its renamed folder is being followed. Another must not slip under the keys meanwhile.
  absences = isListed || asked || !state.order.length || absences >= LOOKS_OF_PATIENCE ? 0 : absences + 1;
  if (absences) return;
  update({ shoots });
  takeFolders(folders);
  if (isListed) await refreshShoot();
  else await openShoot(shoots[0]?.id ?? null);
}

function takeFolders({ folders }) {
  const places = (list) => JSON.stringify(list.map((folder) => [folder.path, folder.state]));
  if (places(folders) !== places(state.folders)) retryFailed();
  update({ folders });
}

/** Repeat a call for as long as the connection is down. */
export async function untilAnswered(call) {
  for (;;) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof Offline)) throw error;
      update({ link: "offline" });
      await pause(1);
    }
  }
}

export const isActive = (job) => ["queued", "running"].includes(job?.state);

/** Start a job, and give it back when it is done or stopped. One that fails is thrown. */
export async function runJob(route, body) {
  let job = await post(route, body);
  look();
  for (let seconds = 0.1; isActive(job); seconds = Math.min(1, seconds * 1.5)) {
    await pause(seconds);
    job = await untilAnswered(() => get(`jobs/${job.id}`));
  }
  await look(true);
  if (job.state === "failed") throw new Error(job.message);
  return job;
}

export const isCulling = () => state.starting || state.status.jobs.some(({ kind }) => kind === "cull");

export async function cull(path) {
  if (isCulling()) return;
  update({ starting: true });
  const before = state.current;
  let busy = false; // with other photos, which must not be swapped under their keys
  const watching = new AbortController();
  addEventListener("keydown", () => (busy ||= state.order.length > 0), { signal: watching.signal });
  const job = await runJob("jobs", { paths: [path] }).finally(() => {
    watching.abort();
    update({ starting: false });
  });
  const [headline] = job.message.split("\n");
  const actions = { Summary: () => openDialog(lastPart(path), el("p.lesson", {}, job.message)) };
  const largest = shootOf(path);
  if (largest && largest.id !== state.shoot) {
    const open = () => (update({ ...NO_FILTERS, view: "grid" }), openShoot(largest.id));
    if (busy || (before && before !== state.current)) actions[`Open ${lastPart(path)}`] = open;
    else await open();
  }
  offer(headline, actions);
}
