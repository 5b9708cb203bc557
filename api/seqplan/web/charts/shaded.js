// A square of shares, each shaded by its size.

import { table } from "../lib/layout.js";
import { figure } from "./plot.js";

export function shadedFigure({ title, note, names, cells }) {
  const rows = cells.map((row, n) => [names[n], ...row.map(([, text]) => text)]);
  const element = table(title, ["True class ↓ Taken for →", ...names], rows);
  const shares = cells.flat().map(([share]) => share);
  element.querySelectorAll("td").forEach((cell, n) => {
    cell.style.setProperty("--share", shares[n]);
    cell.classList.toggle("diagonal", n % (names.length + 1) === 0);
  });
  element.classList.add("shaded");
  return figure(title, note, element);
}
