// The people of the open shoot, as the daemon last gave them, and changes to them.

import { get, post } from "./api.js";
import { setSubset } from "./shoot.js";
import { state, update } from "./state.js";
import { look, runJob } from "./sync.js";

/** `on` is undefined until the daemon has answered. */
export const roster = { shoot: null, on: undefined, people: [], together: [] };
const SECONDS_BETWEEN = 10; // for the filter alone, while photos keep arriving
let [askedFor, asking, askedAt] = [null, false, 0];

const route = (rest = "") => `shoots/${state.shoot}/people${rest}`;
export const personOf = (id) => roster.people.find((person) => person.id === id);
const photosOf = ({ faces }) => faces.map(([photo]) => photo);
export const keepersOf = (person) => photosOf(person).filter((id) => state.photos?.get(id)?.bucket === "keep").length;

/** Ask again once the shoot may have changed. `exact` also follows changes that only reorder the best frames. */
export async function refresh(exact) {
  const { shoot, status } = state;
  if (roster.shoot !== shoot) Object.assign(roster, { shoot, on: undefined, people: [], together: [] });
  const jobs = status.jobs.map(({ id }) => id);
  const now = JSON.stringify([shoot, state.order.length, jobs, exact && status.cursor]);
  if (asking || now === askedFor || !state.order.length) return;
  if (!exact && roster.on && Date.now() < askedAt + SECONDS_BETWEEN * 1000) return;
  [askedFor, asking, askedAt] = [now, true, Date.now()];
  const answer = await get(route()).catch(() => setTimeout(() => (askedFor = null), 2000));
  asking = false;
  if (answer.people) receive(shoot, answer);
}

function receive(shoot, { on, people }) {
  if (shoot === state.shoot) {
    people.forEach((person, place) => (person.label = person.name || `Person ${place + 1}`));
    const changed = JSON.stringify(people) !== JSON.stringify(roster.people);
    Object.assign(roster, { on }, changed && { people });
    if (changed && state.subsets.people) showTogether(roster.together.filter(personOf));
  }
  update();
}

/** Gives the daemon's answer, with a function `undo`. */
export async function change(body) {
  const [shoot, edits] = [state.shoot, route("/edits")];
  const saved = (answer) => (receive(shoot, answer), look(true), answer);
  const answer = saved(await post(edits, body));
  return { ...answer, undo: async () => saved(await post(`${edits}/${answer.edit}/undo`)) };
}

/** Gives the job's closing message, or throws why it failed. */
export async function work(rest) {
  const shoot = state.shoot;
  const job = await runJob(route(rest), {});
  if (shoot === state.shoot) receive(shoot, await get(route()));
  const [first] = job.failures;
  if (first) throw new Error(`${first.path}: ${first.error}`);
  return job.message;
}

/** Filter the shoot down to the photos that show all of these people. */
export function showTogether(ids) {
  roster.together = ids;
  const people = ids.map(personOf);
  const [first, ...others] = people.map((person) => new Set(photosOf(person)));
  const label = new Intl.ListFormat("en").format(people.map(({ label }) => label));
  setSubset("people", first && { label, ids: [...first].filter((id) => others.every((other) => other.has(id))) });
}
