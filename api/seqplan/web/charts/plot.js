// One of the server's plots, drawn by uPlot at the width that it is given.

import { h } from "../lib/dom.js";
import uPlot from "../vendor/uplot/uPlot.esm.js";
import { DASH, legend } from "./keys.js";
import { drawMarks, font, MUTED } from "./marks.js";
import { readings } from "./readings.js";

const HEIGHT = 260;
const LETTER_WIDTH = 7;
const [LINEAR, LOG] = [1, 3];
const OWN_X = 2; // the mode in which series do not share their x values

export const figure = (title, note, ...content) =>
  h("figure", h("figcaption", h("h3", title), h("p.help", note)), content);

export function plotFigure(plot) {
  const label = `${plot.title}. The arrow keys read its points.`;
  const area = h(".plot", { role: "img", "aria-label": label, tabindex: 0 });
  const frame = h(".frame", h("p.axis-title", { "aria-hidden": "true" }, plot.y.title), area);
  let chart = null;
  const observer = new ResizeObserver(([{ contentRect }]) => {
    const size = { width: Math.floor(contentRect.width), height: HEIGHT };
    if (!area.isConnected) {
      observer.disconnect();
      chart?.destroy();
    } else if (size.width && chart) {
      chart.setSize(size);
    } else if (size.width) {
      chart = draw(plot, size, area);
      frame.append(...readings(area, chart, plot));
    }
  });
  observer.observe(area);
  return figure(plot.title, plot.note, frame, legend(plot.legend));
}

function draw(plot, size, area) {
  const { series, bands, data } = layers(plot.lines);
  const scale = ({ log, limits }) => ({ time: false, distr: log ? LOG : LINEAR, range: limits });
  const options = {
    ...size,
    mode: OWN_X,
    padding: [8, 14, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { x: scale(plot.x), y: scale(plot.y) },
    axes: [xAxis(plot.x), yAxis(plot.y)],
    series,
    bands,
    hooks: { draw: [(chart) => drawMarks(chart, plot)] },
  };
  return new uPlot(options, data, area);
}

/** A band is the space between two further series. */
function layers(lines) {
  const [series, data, bands] = [[{}], [null], []];

  function add(marks, y, style) {
    const facets = [{ scale: "x" }, { scale: "y" }];
    series.push({ facets, paths: uPlot.paths.linear(), pxAlign: 0, width: 0, ...style });
    data.push([marks.map(({ x }) => x), marks.map(y)]);
  }

  for (const { key, marks } of lines) {
    const banded = marks.filter(({ band }) => band);
    if (banded.length) {
      bands.push({ series: [series.length, series.length + 1], fill: `${key.colour}22` });
      for (const end of [1, 0]) add(banded, ({ band }) => band[end]);
    }
    const dash = key.dashed ? DASH.map((length) => length * uPlot.pxRatio) : [];
    add(marks, ({ y }) => y, { stroke: key.colour, width: 1.8, dash });
  }
  return { series, data, bands };
}

function axis({ ticks }) {
  const texts = new Map(ticks);
  return {
    font: font(400),
    stroke: MUTED,
    splits: () => [...texts.keys()],
    filter: (_, places) => places,
    values: (_, places) => places.map((place) => texts.get(place) ?? null),
  };
}

function yAxis(ruler) {
  const grid = { stroke: "#ebeff0", width: 1 };
  return { ...axis(ruler), size: ruler.ticks.length ? 48 : 14, grid, ticks: { show: false } };
}

function xAxis(ruler) {
  const line = { show: true, stroke: "#a9b7bc", width: 1 };
  return {
    ...axis(ruler),
    size: 28,
    label: ruler.title,
    labelFont: font(520),
    labelSize: 18,
    grid: { show: false },
    border: line,
    ticks: { ...line, size: 4 },
    filter: (chart) => uncrowded(chart, ruler.ticks),
  };
}

/** Drop labels that would touch the one to their right. */
function uncrowded(chart, ticks) {
  let edge = Infinity;
  const fits = ([place, text]) => {
    const [middle, half] = [chart.valToPos(place, "x"), (text.length * LETTER_WIDTH) / 2 + 3];
    if (middle + half > edge) return null;
    edge = middle - half;
    return place;
  };
  return ticks.toReversed().map(fits).reverse();
}
