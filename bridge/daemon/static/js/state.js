// Everything that the page shows. Views draw from it, and nothing else holds a copy.

export const state = {
  link: "starting", // then "online", "offline" or "signed out"
  status: { jobs: [], failures: [], problem: null },
  starting: false, // a cull has been asked for, and the daemon has not listed it yet
  folders: [],
  shoots: null,

  shoot: null, // its id
  photos: null, // tiles by id, once the shoot has loaded
  stacks: new Map(), // each stack's tiles, best first
  order: [], // every tile, stack after stack
  shown: [], // those that pass the filters
  cameras: [],
  moments: [], // the kinds that its photos show
  meanings: { stars: [], label: {} }, // the bucket that each mark puts a photo in
  clocks: {}, // seconds that are added to a camera's clock
  quota: null,
  unsaved: 0, // changes that the daemon has not confirmed
  saving: {}, // how far the daemon has got with a large one

  view: "grid",
  current: null, // a photo's id
  selected: new Set(),
  bucket: "", // the filters
  reason: "",
  moment: "",
  name: "", // what is typed in the search box
  found: null, // the ids of the photos that show it, once they have been searched
  searching: null,
  subsets: {}, // by who asked: `{label, ids}`, the only photos to show
  collapsed: false,
  zoom: null, // at 100%: how far the view is from the main face, in fractions of the picture
  cropping: false,
  panel: true,
  tileSize: 220,
};

const views = [];
let due = false;

export function watch(draw) {
  views.push(draw);
}

export function update(changes = {}) {
  Object.assign(state, changes);
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    for (const draw of views) draw();
  });
}

export const current = () => state.photos?.get(state.current);
export const isReviewing = () => ["grid", "loupe", "compare", "survey"].includes(state.view);
