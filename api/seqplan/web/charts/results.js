// The charts of a job's tables. `view` holds the metric, and the pipelines on show with their looks.

import { h } from "../lib/dom.js";
import { capital, score } from "../lib/format.js";
import { table } from "../lib/layout.js";
import { swatch } from "./looks.js";
import { figure, plot } from "./plot.js";
import { levelAxis, linearAxis, metricAxis } from "./scales.js";

/** The mean along one axis. `levels` are `{text, number, scenario}`. */
export function curveChart({ metric, shown, summaryOf }, axisTitle, levels) {
  const x = levelAxis(axisTitle, levels);
  const series = shown.map(({ id, name, style }, order) => {
    const points = levels.flatMap((level, n) => {
      const row = summaryOf(level.scenario, id);
      if (row?.mean == null) return [];
      const tip = `${name} at ${level.text}: ${score(row.mean, metric.name)}`;
      const alone = level.number == null;
      return { x: x.ticks[n].at, y: row.mean, ...rangeOf(row, order), tip, alone };
    });
    return { style, points };
  });
  const values = series.flatMap(({ points }) => points.flatMap((p) => [p.y, p.low, p.high]));
  if (!values.length) return null;
  const y = metricAxis(capital(metric.title), values, metric.name);
  const title = `${capital(metric.title)} against ${axisTitle.toLowerCase()}`;
  const hasRange = levels.some(({ scenario }) => summaryOf(scenario, shown[0].id)?.low != null);
  const note = hasRange
    ? `The band is the range that your data leave open, for ${shown[0].name}.`
    : "Bands are two standard errors either way. They narrow as replicates arrive.";
  return figure(title, note, plot({ description: title, x, y, series: series.toReversed() }));
}

/** A dataset's own range is wide, and so is drawn for the leading pipeline alone. */
function rangeOf({ mean, se, low, high }, order) {
  if (low != null) return order === 0 ? { low, high } : {};
  if (se == null) return {};
  return { low: Math.max(mean - 2 * se, mean < 0 ? -1 : 0), high: Math.min(mean + 2 * se, 1) };
}

export function densityChart({ metric, shown }, rows) {
  const curves = shown.flatMap(({ id, name, style }) => {
    const own = rows.filter((row) => row.pipeline === id);
    const peak = Math.max(...own.map((row) => row.density));
    return own.length ? { name, style, own, peak } : [];
  });
  if (!curves.length) return null;
  // One pipeline that always scores the same would flatten all the others.
  const peaks = curves.map(({ peak }) => peak);
  const rescaled = Math.max(...peaks) > 10 * Math.min(...peaks);
  const series = curves.toReversed().map(({ name, style, own, peak }) => {
    const points = own.map(({ x, density }) => ({ x, y: rescaled ? density / peak : density }));
    const top = points[own.findIndex((row) => row.density === peak)];
    top.tip = `${name}: most often near ${score(top.x, metric.name)}`;
    return { style, points };
  });
  const x = metricAxis(
    capital(metric.title),
    rows.map((row) => row.x),
    metric.name,
  );
  const y = rescaled
    ? linearAxis("Density, as a share of its peak", [0, 1])
    : linearAxis("Density", [0, ...peaks]);
  const title = `Spread of the ${metric.title}`;
  const note = "How it varies between replicates of the design chosen above.";
  return figure(title, note, plot({ description: title, x, y, series }));
}

export function rankChart({ shown }, rows) {
  const ranked = shown
    .map((pipeline) => ({
      ...pipeline,
      rank: rows.find((r) => r.pipeline === pipeline.id)?.mean_rank,
    }))
    .filter(({ rank }) => rank != null)
    .sort((a, b) => b.rank - a.rank);
  if (rows.length < 2 || !ranked.length) return null;
  const bar = ({ name, style, rank }) => {
    const length = h(".bar");
    Object.assign(length.style, { width: `${(100 * rank) / rows.length}%`, color: style.colour });
    const label = h(".row.spread", h("span", name), h("span", rank.toFixed(2)));
    return h("li", label, h(".track", length));
  };
  const note = `Higher is better: the best in a replicate gets ${rows.length}. All metrics count.`;
  return figure("Mean rank", note, h("ol.bars", ranked.map(bar)));
}

/** Every pipeline that passes the filters, best first. */
export function numbersTable({ metric, shown, ranked, summaryOf }, scenario) {
  const value = (number, digits) => score(number, metric.name, digits);
  const range = (low, high) => `${value(low)} to ${value(high)}`;
  const results = ranked.map((pipeline) => ({ ...summaryOf(scenario, pipeline.id), ...pipeline }));
  const columns = [
    [`Mean ${metric.title}`, (row) => value(row.mean)],
    ["Standard error", (row) => value(row.se, 1)],
    results.some((row) => row.low != null)
      ? ["Range left open", (row) => range(row.low, row.high)]
      : ["Nine in ten replicates", (row) => range(row.q05, row.q95)],
    ["Replicates", (row) => String(row.replicates ?? 0)],
    results.some((row) => row.failed) && ["Failed", (row) => String(row.failed ?? 0)],
  ].filter(Boolean);
  const rows = results.map((row) => {
    const style = shown.find(({ id }) => id === row.id)?.style;
    const name = h("span.keyed", style ? swatch(style) : h("span.swatch"), row.title);
    return [name, ...columns.map(([, cell]) => cell(row))];
  });
  return table("Results by pipeline", ["Pipeline", ...columns.map(([title]) => title)], rows);
}
