// A plot's points in words: under the pointer, by the arrow keys, and as a list for screen readers.

import { fill, h } from "../lib/dom.js";
import { placeOf } from "./marks.js";

const REACH = 40; // pixels
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

/** `area` is the element that holds the `chart`, and takes the keyboard's focus. */
export function readings(area, chart, { lines }) {
  const rows = lines
    .map(({ marks }) => marks.filter(({ reading }) => reading))
    .filter((row) => row.length);
  const [tip, ring] = [h("p.tip", { role: "status" }), h(".pointed", { hidden: true })];
  let [row, column] = [0, -1];

  function show(mark) {
    ring.hidden = !mark;
    if (tip.textContent !== mark?.reading) fill(tip, mark?.reading);
    if (!mark) return;
    const [x, y] = placeOf(chart, mark);
    Object.assign(ring.style, { left: `${x}px`, top: `${Math.max(y, 0)}px` });
    tip.classList.toggle("low", y < chart.over.clientHeight / 3);
  }

  function point({ offsetX, offsetY }) {
    const distance = (mark) => {
      const [x, y] = placeOf(chart, mark);
      return Math.hypot(x - offsetX, y - offsetY);
    };
    const near = rows.flat().filter((mark) => distance(mark) < REACH);
    show(near.sort((a, b) => distance(a) - distance(b))[0]);
  }

  function step(event) {
    if (event.key === "Escape") show(null);
    if (!(event.key in STEPS) || !rows.length) return;
    event.preventDefault();
    const within = (place, { length }) => Math.max(0, Math.min(place, length - 1));
    row = within(row + STEPS[event.key][0], rows);
    column = within(column + STEPS[event.key][1], rows[row]);
    show(rows[row][column]);
  }

  chart.over.append(ring);
  for (const type of ["pointermove", "pointerdown"]) chart.over.addEventListener(type, point);
  for (const type of ["mouseleave", "blur"]) area.addEventListener(type, () => show(null));
  area.addEventListener("keydown", step);
  const listed = rows.flat().map(({ reading }) => h("li", reading));
  return [tip, h("ul.unseen", listed)];
}
