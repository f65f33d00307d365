// Renaming, merging and splitting shoots, and setting a camera's clock.

import { openDialog } from "./dialog.js";

export const openShoots = () => openDialog("This shoot");
