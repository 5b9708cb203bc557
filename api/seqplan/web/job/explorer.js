// A job's charts. They need one metric's summary, and the densities and ranks of one scenario.

import { legend, look, MOST_LOOKS } from "../charts/looks.js";
import { curveChart, densityChart, numbersTable, rankChart } from "../charts/results.js";
import { api, isAbort } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { card } from "../lib/layout.js";
import { failed, loading } from "../lib/states.js";
import { filters } from "./filters.js";
import { Grid } from "./grid.js";

const MOST_SHOWN = 6;

export function explorer(id, study, schema) {
  const grid = new Grid(study, schema.models);
  const metrics = study.metrics.map((name) => schema.metrics.find((m) => m.name === name));
  const filter = filters(grid, metrics, () => draw());
  const charts = h(".stack", loading());
  let summaries = new Map(); // by metric
  let latest = 0;

  async function summaryIn(metric) {
    const kept = summaries;
    if (!kept.has(metric)) {
      const rows = await api.get(`/jobs/${id}/summary`, { metric });
      kept.set(metric, new Map(rows.map((row) => [`${row.scenario} ${row.pipeline}`, row])));
    }
    return (scenario, pipeline) => kept.get(metric).get(`${scenario} ${pipeline}`);
  }

  async function content() {
    const { metric, scenario: wanted } = filter.chosen;
    const scenario = grid.nearest(wanted).id;
    const summaryOf = await summaryIn(metric.name);
    const ranked = bestFirst(filter.pipelines(), (p) => summaryOf(scenario, p.id), metric);
    if (!ranked.length) return h("p.blank.muted", "There are no results for these choices so far.");
    const shown = withLooks(ranked, study.pipelines.length);
    const pipeline = shown.map((each) => each.id);
    const [densities, ranks] = await Promise.all([
      api.get(`/jobs/${id}/densities`, { metric: metric.name, scenario, pipeline }),
      api.get(`/jobs/${id}/ranks`, { scenario }),
    ]);
    const view = { metric, shown, ranked, summaryOf };
    const figures = [...curves(view, grid, wanted), densityChart(view, densities)];
    const leftOut = `The charts show the best ${shown.length} of ${ranked.length} pipelines.`;
    return [
      legend(shown.toSorted((a, b) => a.id - b.id)),
      h(".figures", figures, rankChart(view, ranks)),
      ranked.length > shown.length && h("p.help", leftOut),
      numbersTable(view, scenario),
    ];
  }

  async function draw() {
    const turn = ++latest;
    charts.ariaBusy = "true";
    const drawn = await content().catch((error) => {
      if (isAbort(error)) throw error;
      return failed(error, draw, "h3");
    });
    if (turn !== latest) return;
    fill(charts, drawn);
    charts.ariaBusy = null;
  }

  function refresh() {
    summaries = new Map();
    return draw();
  }

  function focusOn(scenario) {
    filter.choose(scenario);
    return draw();
  }

  return { element: card("The evidence", filter.element, charts), refresh, focusOn };
}

function bestFirst(pipelines, resultOf, metric) {
  const sign = metric.higher_is_better ? -1 : 1;
  const loss = (pipeline) => sign * (resultOf(pipeline).mean ?? sign * Number.MAX_VALUE);
  return pipelines.filter(resultOf).sort((a, b) => loss(a) - loss(b));
}

/** Where there are looks enough, a pipeline keeps its own whatever the filters. */
function withLooks(ranked, total) {
  const best = total <= MOST_LOOKS ? ranked : ranked.slice(0, MOST_SHOWN);
  const ids = best.map(({ id }) => id).sort((a, b) => a - b);
  const lookOf = (id) => look(total <= MOST_LOOKS ? id : ids.indexOf(id));
  return best.map(({ id, title }) => ({ id, name: title, style: lookOf(id) }));
}

/** Two curves: against samples and reads, or against other numeric axes where those do not vary. */
function curves(view, grid, wanted) {
  const sizesFirst = new Set(["samples", "reads", ...grid.axes]);
  return [...sizesFirst]
    .filter((name) => grid.axes.includes(name))
    .map((name) => ({ name, levels: grid.along(name, wanted) }))
    .filter(
      ({ name, levels }) => levels.length > 1 && (name === "reads" || levels[0].number != null),
    )
    .slice(0, 2)
    .map(({ name, levels }) => curveChart(view, grid.axisTitle(name), levels));
}
