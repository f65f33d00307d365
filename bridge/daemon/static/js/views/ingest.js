// Copying cards to disk.

import { el } from "../dom.js";
import { openDialog } from "./dialog.js";

/** The line under the top bar that offers a card when one is mounted. */
export const offer = { node: el("div.trouble"), draw() {} };

export const openIngest = () => openDialog("Copy cards");
