// "Learn from my choices": fit the photographer's taste to their corrections, and say what came of it.

import { el } from "../dom.js";
import { setQuota } from "../edits.js";
import { keepers } from "../shoot.js";
import { state } from "../state.js";
import { runJob } from "../sync.js";
import { capital } from "../words.js";
import { openDialog } from "./dialog.js";

const ABOUT =
  "Every bucket, star and best frame that you change, here or in your editor, shows Cullbridge your taste. " +
  "It adopts what it learns only if that predicts your choices better than the built-in taste.";

export function openLearn() {
  const result = el("p.lesson", { role: "status" });
  const learn = el("button.primary", { onclick: run, autofocus: true }, "Learn now");
  const apply = el("button", { hidden: true, onclick: judgeAgain }, "Judge this shoot again");
  const dialog = openDialog("Learn from my choices", el("p", {}, ABOUT), result, el("div.row", {}, learn, apply));

  async function run() {
    learn.disabled = true;
    result.textContent = "Learning…";
    const job = await runJob("learn").catch((error) => error);
    result.textContent = capital(job.message);
    apply.hidden = job.state !== "done" || !state.shoot;
    learn.disabled = false;
  }

  function judgeAgain() {
    dialog.close();
    setQuota(state.quota === null ? null : keepers());
  }
}
