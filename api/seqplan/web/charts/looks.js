// How series are told apart: by Okabe and Ito's colour-blind-safe colours, and also by shape.

import { h, svg } from "../lib/dom.js";

const COLOURS = [
  "#0072b2",
  "#d55e00",
  "#009e73",
  "#cc79a7",
  "#e69f00",
  "#56b4e9",
  "#333b42",
  "#999",
];
const SHAPES = [
  "m-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0",
  "m-3.2-3.2h6.4v6.4h-6.4z",
  "m0-4.4l4.2 7.4h-8.4z",
  "m0-4.6l4.6 4.6l-4.6 4.6l-4.6-4.6z",
  "m0 4.4l4.2-7.4h-8.4z",
  "m-1.5-4.4h3v2.9h2.9v3h-2.9v2.9h-3v-2.9h-2.9v-3h2.9z",
  "m4.4 0l-7.4 4.2v-8.4z",
  "m-4.4 0l7.4 4.2v-8.4z",
];

export const MOST_LOOKS = COLOURS.length;

export const look = (number) => ({ colour: COLOURS[number], shape: SHAPES[number] });

export function marker({ colour, shape }, x, y, tip) {
  const attributes = { d: `M${x} ${y}${shape}`, fill: colour };
  return svg("path.marker", attributes, tip && svg("title", tip));
}

export function swatch(style) {
  const line = { d: "M0 6h24", stroke: style.colour, "stroke-dasharray": style.dashed && "5 4" };
  return svg(
    "svg.swatch",
    { viewBox: "0 0 24 12", "aria-hidden": "true" },
    svg("path.line", line),
    style.shape && marker(style, 12, 6),
  );
}

export function legend(series) {
  return h(
    "ul.legend",
    series.map(({ name, style }) => h("li", swatch(style), name)),
  );
}
