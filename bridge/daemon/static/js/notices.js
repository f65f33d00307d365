// Short messages at the foot of the page. Errors stay until they are dismissed.

import { el } from "./dom.js";

const SECONDS = 4;
const LETTERS_A_SECOND = 20; // that are read
const SECONDS_AN_OFFER = 30;
const MOST = 3;
export const node = el("div.notices", { role: "status" });

export function say(text) {
  node.querySelector(".notice:not(.error, .offer)")?.remove();
  const notice = node.appendChild(el("p.notice", {}, text));
  setTimeout(() => notice.remove(), Math.max(SECONDS, text.length / LETTERS_A_SECOND) * 1000);
}

export function complain({ message }) {
  const errors = [...node.querySelectorAll(".error")];
  if (errors.some((notice) => notice.firstChild.textContent === message)) return;
  if (errors.length >= MOST) errors[0].remove();
  const dismiss = el("button.quiet", { onclick: () => dismiss.parentNode.remove() }, "Dismiss");
  node.append(el("p.notice.error", { role: "alert" }, el("span", {}, message), dismiss));
}

/** `actions` are by their buttons' text. It waits for someone who is away, and then leaves the photos clear. */
export function offer(text, actions) {
  node.querySelector(".offer")?.remove();
  const button = ([name, run]) => el("button", { onclick: () => (notice.remove(), run?.()) }, name);
  const buttons = Object.entries({ ...actions, Dismiss: null }).map(button);
  const notice = node.appendChild(el("p.notice.offer", {}, el("span", {}, text), buttons));
  const leave = () => setTimeout(() => notice.remove(), SECONDS_AN_OFFER * 1000);
  for (const type of ["keydown", "pointerdown"]) addEventListener(type, leave, { once: true });
}

/** Whether there was any. */
export function dismissErrors() {
  const errors = node.querySelectorAll(".error, .offer");
  errors.forEach((notice) => notice.remove());
  return errors.length > 0;
}
