// A modal sheet. The browser keeps the focus inside it, and closes it on Escape.

import { el } from "../dom.js";
import { enterDialog } from "../place.js";

// When the first half of a double click closes a dialog, the second must not land on what lay under it.
let beganInDialog = false;
for (const type of ["mousedown", "click", "dblclick"]) addEventListener(type, guard, { capture: true });

function guard(event) {
  const inDialog = event.target instanceof Element && Boolean(event.target.closest("dialog"));
  if (event.detail < 2) beganInDialog = inDialog;
  else if (beganInDialog && !inDialog) {
    event.preventDefault();
    event.stopPropagation();
  }
}

export function openDialog(title, ...content) {
  const close = el("button.quiet", { onclick: () => dialog.close() }, "Close");
  const dialog = el(
    "dialog",
    {
      "aria-label": title,
      onclose: () => dialog.remove(),
      onmousedown: ({ target }) => target === dialog && dialog.close(),
    },
    el("div", {}, el("header", {}, el("h2", {}, title), close), content),
  );
  document.body.append(dialog);
  dialog.showModal();
  enterDialog();
  return dialog;
}
