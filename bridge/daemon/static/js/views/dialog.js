// A modal sheet. The browser keeps the focus inside it, and closes it on Escape.

import { el } from "../dom.js";
import { enterDialog } from "../place.js";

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
