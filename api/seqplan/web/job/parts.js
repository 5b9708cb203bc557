// What the panels of a job's page share.

import { fill, h } from "../lib/dom.js";
import { table } from "../lib/layout.js";

/** One of the server's tables of text, under its caption. */
export function readyTable({ name, caption, header, rows, text_columns, strong_row }) {
  const element = table(caption, header, rows);
  element.querySelectorAll("tbody tr")[strong_row]?.classList.add("strong");
  for (const cell of element.querySelectorAll(`tr > :nth-child(-n + ${text_columns})`)) {
    cell.classList.add("words");
  }
  return h(".ready-table", { "data-name": name }, h("p.help", caption), element);
}

/** Fill `element` anew only when its data change, so that folds and the keyboard's focus stay. */
export function filledFrom(element, content) {
  let shown;
  return (...data) => {
    const text = JSON.stringify(data);
    if (text !== shown) fill(element, content(...data));
    shown = text;
  };
}
