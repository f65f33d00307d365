// Who is in the shoot.

import { el } from "../dom.js";

export const node = el("div.everyone");
export const keys = {};

export function draw() {}

/** The control in the bar of filters. It is drawn whenever a shoot is being reviewed. */
export const filter = { node: el("div.row"), draw() {} };
