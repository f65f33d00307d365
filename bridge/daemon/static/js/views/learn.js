// "Learn from my choices": fit the photographer's taste to their corrections, and say what came of it.

import { post } from "../api.js";
import { el, redraw } from "../dom.js";
import { whenSaved } from "../edits.js";
import { state } from "../state.js";
import { runJob } from "../sync.js";
import { capital } from "../words.js";
import { openDialog } from "./dialog.js";
import { applySettings } from "./settings.js";
import { BUILT_IN, tastes } from "./taste.js";

const ABOUT =
  "Every bucket, star and best frame that you change, here or in your editor, shows Cullbridge your taste. " +
  "It adopts what it learns only if that predicts your choices better than the built-in taste.";

export function openLearn() {
  const standing = el("p.row");
  const result = el("p.lesson", { role: "status" });
  const learn = el("button.primary", { onclick: run, autofocus: true }, "Learn now");
  const apply = el("button", { hidden: true, onclick: judgeAgain }, "Judge this shoot again");
  const buttons = el("div.row", {}, learn, apply);
  const dialog = openDialog("Learn from my choices", el("p", {}, ABOUT), standing, result, buttons);
  showTaste();

  async function showTaste() {
    const { profiles, active, inForce } = await tastes();
    const [other, text] =
      active === BUILT_IN ? ["default", "Use my own taste"] : [BUILT_IN, "Go back to the built-in taste"];
    const change = profiles.includes(other) && el("button.end", { onclick: () => use(other) }, text);
    redraw(standing, [inForce, profiles], () => [el("b", {}, inForce), change]);
  }

  async function use(profile) {
    await post("settings", { profile }).catch((error) => (result.textContent = capital(error.message)));
    apply.hidden = !state.shoot;
    await showTaste();
  }

  async function run() {
    learn.disabled = true;
    result.textContent = "Learning…";
    const teach = ({ active }) => runJob("learn", { profile: active === BUILT_IN ? "default" : active });
    const job = await whenSaved()
      .then(tastes)
      .then(teach)
      .catch((error) => error);
    result.textContent = capital(job.message);
    apply.hidden = job.state !== "done" || !state.shoot;
    learn.disabled = false;
    await showTaste();
  }

  function judgeAgain() {
    dialog.close();
    return applySettings();
  }
}
