// A line chart as SVG, drawn at the width that it is given so that its text stays readable.

import { h, svg } from "../lib/dom.js";
import { marker } from "./looks.js";

const HEIGHT = 270;
const MARGIN = { top: 26, right: 14, bottom: 44, left: 46 };
const LETTER_WIDTH = 7;

/**
 * `series` are `{style, points}`, and a point is `{x, y}` with any of: `low` and `high` for a band,
 * `tip` for a marker, `alone` to stay off the line, and `ringed`. `rules` are `{x or y, text}`.
 */
export function plot(chart) {
  const element = h(".plot");
  const observer = new ResizeObserver(([{ contentRect }]) => {
    if (!element.isConnected) observer.disconnect();
    else if (contentRect.width) element.replaceChildren(draw(chart, contentRect.width));
  });
  observer.observe(element);
  return element;
}

export const figure = (title, note, ...content) =>
  h("figure", h("figcaption", h("h3", title), h("p.help", note)), content);

function draw({ description, x, y, series, rules = [] }, width) {
  const [left, right] = [MARGIN.left, width - MARGIN.right];
  const [top, bottom] = [MARGIN.top, HEIGHT - MARGIN.bottom];
  const frame = {
    left,
    right,
    top,
    bottom,
    x: (value) => left + ((value - x.min) / (x.max - x.min)) * (right - left),
    y: (value) => bottom - ((value - y.min) / (y.max - y.min)) * (bottom - top),
  };
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": description },
    axes(x, y, frame),
    series.map((one) => band(one, frame)),
    rules.map((one) => rule(one, frame)),
    series.map((one) => curve(one, frame)),
  );
}

function text(words, x, y, anchor, kind = "tick") {
  return svg(`text.${kind}`, { x, y, "text-anchor": anchor }, words);
}

function axes(x, y, frame) {
  const { left, right, top, bottom } = frame;
  return [
    y.ticks.map((tick) => [
      svg("path.grid", { d: `M${left} ${frame.y(tick.at)}H${right}` }),
      text(tick.text, left - 8, frame.y(tick.at) + 4, "end"),
    ]),
    svg("path.axis", { d: `M${left} ${bottom}H${right}` }),
    x.ticks.map((tick) => svg("path.axis", { d: `M${frame.x(tick.at)} ${bottom}v4` })),
    uncrowded(x.ticks, frame).map((tick) =>
      text(tick.text, frame.x(tick.at), bottom + 18, "middle"),
    ),
    text(x.title, (left + right) / 2, bottom + 39, "middle", "title"),
    text(y.title, 0, top - 14, "start", "title"),
  ];
}

/** Drop labels that would touch the one to their right. */
function uncrowded(ticks, frame) {
  let edge = Infinity;
  return ticks
    .toSorted((a, b) => b.at - a.at)
    .filter(({ at, text: words }) => {
      const half = (words.length * LETTER_WIDTH) / 2 + 3;
      if (frame.x(at) + half > edge) return false;
      edge = frame.x(at) - half;
      return true;
    });
}

const trace = (points, key, frame) =>
  points.map((point) => `${frame.x(point.x).toFixed(1)} ${frame.y(point[key]).toFixed(1)}`);

function band({ points, style }, frame) {
  const known = points.filter(({ low, high, alone }) => low != null && high != null && !alone);
  const outline = [...trace(known, "high", frame), ...trace(known, "low", frame).reverse()];
  return known.length > 1 && svg("path.band", { d: `M${outline.join("L")}z`, fill: style.colour });
}

function curve({ points, style }, frame) {
  const joined = trace(
    points.filter(({ alone }) => !alone),
    "y",
    frame,
  );
  const stroke = { stroke: style.colour, "stroke-dasharray": style.dashed && "5 4" };
  const ring = ({ x, y }) => svg("circle.ring", { cx: frame.x(x), cy: frame.y(y), r: 9 });
  return [
    joined.length > 1 && svg("path.line", { d: `M${joined.join("L")}`, ...stroke }),
    points.filter(({ ringed }) => ringed).map(ring),
    points.map(({ x, y, tip }) => tip && marker(style, frame.x(x), frame.y(y), tip)),
  ];
}

function rule({ x, y, text: words }, frame) {
  const { left, right, top, bottom } = frame;
  if (x == null) {
    const line = svg("path.rule", { d: `M${left} ${frame.y(y)}H${right}` });
    return [line, text(words, right, frame.y(y) - 6, "end", "remark")];
  }
  const line = svg("path.rule", { d: `M${frame.x(x)} ${top}V${bottom}` });
  const [shift, anchor] = frame.x(x) > (left + right) / 2 ? [-6, "end"] : [6, "start"];
  return [line, text(words, frame.x(x) + shift, top + 12, anchor, "remark")];
}
