// Short messages at the foot of the page. Errors stay until they are dismissed.

import { el } from "./dom.js";

const SECONDS = 4;
const MOST = 3;
export const node = el("div.notices", { role: "status" });

export function say(text) {
  node.querySelector(".notice:not(.error)")?.remove();
  const notice = node.appendChild(el("p.notice", {}, text));
  setTimeout(() => notice.remove(), SECONDS * 1000);
}

export function complain({ message }) {
  const errors = [...node.querySelectorAll(".error")];
  if (errors.some((notice) => notice.firstChild.textContent === message)) return;
  if (errors.length >= MOST) errors[0].remove();
  const dismiss = el("button.quiet", { onclick: () => dismiss.parentNode.remove() }, "Dismiss");
  node.append(el("p.notice.error", { role: "alert" }, el("span", {}, message), dismiss));
}

/** Whether there was any. */
export function dismissErrors() {
  const errors = node.querySelectorAll(".error");
  errors.forEach((notice) => notice.remove());
  return errors.length > 0;
}
