// How lines are told apart: by the server's colours, and also by shape.

import { h, svg } from "../lib/dom.js";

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

export const DASH = [5, 4];

export const outline = ({ marker }, x, y) => `M${x} ${y}${SHAPES[marker % SHAPES.length]}`;

/** A dashed line's markers are hollow. */
export const paints = ({ colour, dashed }) =>
  dashed ? { fill: "#fff", stroke: colour } : { fill: colour, stroke: "none" };

export function swatch(key) {
  const dashes = { "stroke-dasharray": key.dashed && DASH.join(" ") };
  return svg(
    "svg.swatch",
    { viewBox: "0 0 28 12", "aria-hidden": "true" },
    svg("path", { d: "M0 6h28", stroke: key.colour, ...dashes }),
    key.marker != null && svg("path", { d: outline(key, 14, 6), ...paints(key) }),
  );
}

export const legend = (keys) =>
  keys.length > 0 &&
  h(
    "ul.legend",
    keys.map((key) => h("li", swatch(key), key.label)),
  );
