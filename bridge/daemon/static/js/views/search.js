// The search box. Typing filters by file name, and Enter also looks for photos that show what was typed.

import { get, pause } from "../api.js";
import { el } from "../dom.js";
import { setFilters } from "../shoot.js";
import { state, update } from "../state.js";

const MOST = 500;
let latest = 0;

export const node = el("input.find", {
  type: "search",
  placeholder: "Search",
  title: "A file name, or what a photo shows, such as “cutting the cake” (Ctrl+F)",
  "aria-label": "Search by name or by what a photo shows",
  maxlength: 200,
  oninput: () => setFilters({ name: node.value, found: null }),
  onkeydown: ({ key }) => key === "Enter" && !namesAFile() && searchPictures(),
});

export function draw() {
  if (node.value !== state.name) node.value = state.name;
}

/** Such as "0412", which says nothing about a picture. */
const namesAFile = () => /\d/.test(state.name) && state.shown.length > 0;

export async function searchPictures() {
  const { shoot, name } = state;
  if (!name.trim()) return;
  const isWanted = () => shoot === state.shoot && name === state.name;
  const turn = (latest += 1);
  update({ searching: { name } });
  try {
    while (isWanted() && turn === latest) {
      const answer = await get(`find?${new URLSearchParams({ shoot, text: name.trim(), count: String(MOST) })}`);
      if (answer.state === "ready")
        return isWanted() && setFilters({ found: new Set(answer.photos.map(({ id }) => id)) });
      update({ searching: { name, downloaded: answer.done } });
      await pause(1);
    }
  } finally {
    if (turn === latest) update({ searching: null });
  }
}
