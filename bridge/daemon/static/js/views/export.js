// Copying chosen photos to another folder.

import { openDialog } from "./dialog.js";

export const openExport = () => openDialog("Export");
