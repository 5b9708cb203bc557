// Labelled bars, one under another.

import { h } from "../lib/dom.js";
import { figure } from "./plot.js";

export const barsFigure = ({ title, note, bars }) =>
  figure(title, note, h("ol.bars", bars.map(bar)));

function bar({ key, share, text }) {
  const length = h(key.dashed ? ".bar.dashed" : ".bar");
  Object.assign(length.style, { width: `${100 * share}%`, color: key.colour });
  return h("li", h(".row.spread", h("span", key.label), h("span", text)), h(".track", length));
}
