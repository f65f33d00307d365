// Keeping up with the daemon: its jobs, folders and shoots, and changes made elsewhere.

import { Offline, get, pause, post } from "./api.js";
import { complain, say } from "./notices.js";
import { openShoot, refreshShoot, sizeOf } from "./shoot.js";
import { state, update } from "./state.js";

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
    if (now !== seen || everything) await catchUp();
    seen = now;
  } catch (error) {
    seen = null;
    if (error instanceof Offline) update({ link: "offline" });
    else if ([401, 403].includes(error.status)) update({ link: "signed out" });
    else complain(error);
  }
}

async function catchUp() {
  const [{ shoots }, { folders }] = await Promise.all([get("shoots"), get("folders")]);
  update({ shoots, folders });
  if (shoots.some(({ id }) => id === state.shoot)) await refreshShoot();
  else await openShoot(shoots[0]?.id ?? null);
}

/** Start a job, and give it back when it has ended. */
export async function runJob(route, body) {
  let job = await post(route, body);
  look();
  for (let seconds = 0.1; ["queued", "running"].includes(job.state); seconds = Math.min(1, seconds * 1.5)) {
    await pause(seconds);
    job = await get(`jobs/${job.id}`);
  }
  await look(true);
  return job;
}

export async function cull(path) {
  const wasEmpty = !state.shoot;
  const job = await runJob("jobs", { paths: [path] });
  if (job.state === "failed") return complain(job);
  say(job.message.split("\n")[0]);
  update({ missed: job.failures });
  // The page has opened whichever shoot was finished first, which may be one stray photo.
  const [largest] = state.shoots.toSorted((a, b) => sizeOf(b) - sizeOf(a));
  if (wasEmpty && largest && !state.order.some(({ yours }) => yours) && largest.id !== state.shoot)
    await openShoot(largest.id);
}
