// A job's charts and numbers, for the chosen metric, scenario and pipelines.

import { barsFigure } from "../charts/bars.js";
import { legend } from "../charts/keys.js";
import { plotFigure } from "../charts/plot.js";
import { shadedFigure } from "../charts/shaded.js";
import { h } from "../lib/dom.js";
import { card } from "../lib/layout.js";
import { notice } from "../lib/states.js";
import { filterLists } from "./filters.js";
import { filledFrom, readyTable } from "./parts.js";

/** `read()` has the page read the job again, for the choices in its link. */
export function evidencePanel(read) {
  const charts = h(".stack");
  const filters = filterLists(() => {
    charts.ariaBusy = "true";
    return read();
  });
  const element = card("The evidence", filters.element, charts);
  element.classList.add("evidence");
  const draw = filledFrom(charts, content);

  function show({ evidence }) {
    element.hidden = !evidence;
    charts.ariaBusy = null;
    if (!evidence) return;
    filters.show(evidence.filters);
    draw(evidence);
  }

  return { element, show };
}

function content({ notes, legend: keys, plots, ranks, table, confusion, classes }) {
  return [
    notes.length > 0 && notice("info", notes.join(" ")),
    legend(keys),
    table && [h(".figures", plots.map(plotFigure), ranks && barsFigure(ranks)), readyTable(table)],
    confusion && shadedFigure(confusion),
    classes && readyTable(classes),
  ];
}
