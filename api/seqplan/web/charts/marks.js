// What uPlot leaves to its user's hooks: markers, whiskers and reference lines.

import uPlot from "../vendor/uplot/uPlot.esm.js";
import { outline, paints } from "./keys.js";

const INK = "#17242b";
export const MUTED = "#55646c";
export const font = (weight) => `${weight} 12px Inter, system-ui, sans-serif`;

/** Draw in CSS pixels, from the corner of the plotting area. */
export function drawMarks(chart, { lines, guides }) {
  const { ctx, bbox } = chart;
  const scale = uPlot.pxRatio;
  const frame = { chart, ctx, width: bbox.width / scale, height: bbox.height / scale };
  const drawn = (draw) => (each, n) => {
    ctx.save();
    ctx.setTransform(scale, 0, 0, scale, bbox.left, bbox.top);
    ctx.setLineDash([]);
    draw(frame, each, n);
    ctx.restore();
  };
  guides.forEach(drawn(guide));
  lines.forEach(drawn(whiskers));
  lines.toSorted((a, b) => b.key.dashed - a.key.dashed).forEach(drawn(markers));
}

export const placeOf = (chart, { x, y }) => [chart.valToPos(x, "x"), chart.valToPos(y, "y")];

function stroke(ctx, path, strokeStyle, lineWidth) {
  Object.assign(ctx, { strokeStyle, lineWidth }).stroke(new Path2D(path));
}

function whiskers({ chart, ctx }, { key, marks }) {
  const upright = (x, [from, to]) =>
    `M${placeOf(chart, { x, y: from })}V${chart.valToPos(to, "y")}`;
  for (const { x, whisker, band } of marks) {
    const caps = whisker?.map((y) => `M${placeOf(chart, { x, y })}m-3 0h6`).join("");
    if (whisker) stroke(ctx, upright(x, whisker) + caps, key.colour, 1);
    if (band && marks.length === 1) stroke(ctx, upright(x, band), `${key.colour}30`, 9);
  }
}

function markers({ chart, ctx }, { key, marks, is_ringed }) {
  const { fill, stroke: edge } = paints(key);
  for (const mark of marks.filter(({ reading }) => reading)) {
    const [x, y] = placeOf(chart, mark);
    if (y < 0) continue; // the spike of a constant result runs off the top
    if (is_ringed) stroke(ctx, `M${x - 9} ${y}a9 9 0 1 0 18 0a9 9 0 1 0-18 0`, key.colour, 2);
    const shape = outline(key, x, y);
    stroke(ctx, shape, key.dashed ? edge : "#fff", key.dashed ? 2.6 : 1.6);
    Object.assign(ctx, { fillStyle: fill }).fill(new Path2D(shape));
  }
}

function guide({ chart, ctx, width, height }, { on, value, label }, n) {
  const at = chart.valToPos(value, on);
  ctx.setLineDash([2, 3]);
  stroke(ctx, on === "x" ? `M${at} 0V${height}` : `M0 ${at}H${width}`, INK, 1);
  ctx.setLineDash([]);
  const toLeft = on === "y" || at > width / 2;
  const top = 9 + 14 * n; // upright guides may stand close together
  const place = on === "x" ? [at + (toLeft ? -6 : 6), top] : [width, at + (at < 16 ? 10 : -9)];
  const halo = { strokeStyle: "#fff", lineWidth: 3, lineJoin: "round" };
  const text = { font: font(520), fillStyle: INK, textBaseline: "middle" };
  Object.assign(ctx, halo, text, { textAlign: toLeft ? "right" : "left" });
  ctx.strokeText(label, ...place);
  ctx.fillText(label, ...place);
}
