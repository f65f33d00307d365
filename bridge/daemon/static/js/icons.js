// Line icons on a 16-unit square.

const PATHS = {
  keep: "M3 8.5l3.5 3.5 6.5-8",
  maybe: "M5.2 5.6c0-3.8 5.8-3.8 5.8-.2 0 2.2-3 2.1-3 4.6M8 13v.1",
  spare: "M4 6h8M4 10h8",
  highlight: "M8 2l1.6 4.4L14 8l-4.4 1.6L8 14l-1.6-4.4L2 8l4.4-1.6z",
  reject: "M4 4l8 8M12 4l-8 8",
  open: "M1.5 8C5 2.7 11 2.7 14.5 8 11 13.3 5 13.3 1.5 8zM8 7.2a.8.8 0 100 1.6.8.8 0 000-1.6",
  eyes: "M2 6c3 4.3 9 4.3 12 0M4 8.3l-1.3 2.2M8 9.4V12M12 8.3l1.3 2.2",
  focus: "M2 5.5V2h3.5M10.5 2H14v3.5M14 10.5V14h-3.5M5.5 14H2v-3.5M8 8v.1",
  shake: "M1.5 8c1.6-6 2.8-6 4.3 0s2.8 6 4.4 0 2.7-6 4.3 0",
  exposure: "M8 2a6 6 0 100 12A6 6 0 008 2v12M8 6h5M8 10h5",
  stack: "M2 6h9v7.5H2zM5 3h9v7.5",
  undo: "M5.5 3L2.5 6l3 3M3 6h6.5a3.75 3.75 0 010 7.5H6",
  rename: "M2.5 13.5l.7-3.2 7.8-7.8 2.5 2.5-7.8 7.8z",
  previous: "M10 3L5 8l5 5",
  next: "M6 3l5 5-5 5",
  settings:
    "M2 4.5h7M12 4.5h2M2 11.5h2M7 11.5h7M10.5 3a1.5 1.5 0 100 3 1.5 1.5 0 000-3M5.5 10a1.5 1.5 0 100 3 1.5 1.5 0 000-3",
  panel: "M2 3h12v10H2zM10 3v10",
};
const SVG = "http://www.w3.org/2000/svg";

export function icon(name) {
  const picture = document.createElementNS(SVG, "svg");
  picture.setAttribute("viewBox", "0 0 16 16");
  picture.setAttribute("aria-hidden", "true");
  picture.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return picture;
}
