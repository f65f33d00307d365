// Which taste is in force, and the choice of another.

import { get } from "../api.js";
import { el, options } from "../dom.js";
import { state } from "../state.js";

export const BUILT_IN = "built-in";

/** The list for the settings. `changes()` gives what to save. */
export async function tasteChooser() {
  const { profiles, active, inForce } = await tastes();
  const list = el("select", { "aria-label": "Taste" }, options(profiles.map((name) => [name, nameOf(name)]), active));
  return {
    node: [el("label.field", {}, "Judge by", list), el("small", {}, inForce)],
    changes: () => (list.value === active ? {} : { profile: list.value }),
  };
}

/** Until something has been learned, the profile "default" is the built-in one, so it is listed as that. */
export async function tastes() {
  const [{ profiles }, settings] = await Promise.all([get("profiles"), get(`settings?shoot=${state.shoot ?? ""}`)]);
  const learned = profiles.filter((one) => one.learned).map(({ name }) => name);
  const real = (name) => learned.find((one) => one === name.toLowerCase()) ?? BUILT_IN;
  const [active, own] = [real(settings.profile), settings.shoot.profile && real(settings.shoot.profile)];
  const exception = own && own !== active ? ` This shoot was culled with another: ${nameOf(own)}.` : "";
  return { profiles: [BUILT_IN, ...learned], active, inForce: `In force: ${nameOf(active)}.${exception}` };
}

const nameOf = (profile) =>
  ({ [BUILT_IN]: "The built-in taste", default: "Your own taste" })[profile] ?? `Your taste “${profile}”`;
