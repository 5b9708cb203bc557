// A list for the metric and for every axis: one scenario is in focus, with any of its pipelines.

import { h } from "../lib/dom.js";
import { field, select } from "../lib/fields.js";
import { capital } from "../lib/format.js";
import { titleOf } from "../lib/words.js";

export function filters(grid, metrics, onChange) {
  const { study } = grid;
  const chosen = { metric: metrics[0], scenario: grid.usual(), pipeline: {} };
  const scenarioLists = {};

  /** The list's values are positions, since a field's own may be numbers or null. */
  function list(title, texts, onPick) {
    const control = select(
      texts.map((text, n) => [n, text]),
      0,
      () => {
        onPick(control.selectedIndex);
        showScenario();
        onChange();
      },
    );
    return { control, element: field("", title, control) };
  }

  function showScenario() {
    for (const [name, control] of Object.entries(scenarioLists)) {
      control.selectedIndex = grid.values(name).indexOf(chosen.scenario[name]);
    }
  }

  function scenarioList(name) {
    const values = grid.values(name);
    const texts = values.map((value) =>
      typeof value === "string" ? value : grid.level(name, value).text,
    );
    const { control, element } = list(grid.axisTitle(name), texts, (n) => {
      chosen.scenario = grid.settle({ ...chosen.scenario, [name]: values[n] }, name);
    });
    scenarioLists[name] = control;
    return element;
  }

  function pipelineList(name) {
    const values = study.axes[name].filter((value) => value !== null);
    const pick = (n) => (chosen.pipeline[name] = values[n - 1]);
    return values.length > 1 && list(titleOf(name), ["All", ...values.map(String)], pick).element;
  }

  const titles = metrics.map(({ title }) => capital(title));
  const element = h(
    ".filters",
    { role: "group", "aria-label": "Filters" },
    metrics.length > 1 && list("Metric", titles, (n) => (chosen.metric = metrics[n])).element,
    grid.axes.map(scenarioList),
    Object.keys(study.axes)
      .filter((name) => name in study.pipelines[0].fields)
      .map(pipelineList),
  );
  showScenario();

  const passes = ({ fields }) =>
    Object.entries(chosen.pipeline).every(([name, v]) => v === undefined || fields[name] === v);

  function choose(scenario) {
    chosen.scenario = grid.settle({ ...chosen.scenario, ...grid.scenarios[scenario].fields });
    showScenario();
  }

  return { element, chosen, choose, pipelines: () => study.pipelines.filter(passes) };
}
