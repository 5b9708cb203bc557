// A piece of advice: the design, its bill, and what else money would buy.

import { plotFigure } from "../charts/plot.js";
import { readyTable } from "../job/parts.js";
import { fold } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { bullets, facts } from "../lib/layout.js";

const FOLDED = { frontier: "The best design at each cost" };

/** `frontier` is the plot of the job's own advice. */
export function designParts({ design, key_facts, tables, notes }, frontier) {
  const isFolded = ({ name }) => frontier && name in FOLDED;
  const [bill, others] = [true, false].map((wanted) =>
    tables.filter((table) => (table.name === "bill") === wanted && !isFolded(table)),
  );
  return [
    design
      ? [facts(key_facts), h("p.muted", `Analysed with ${design.pipeline_title}.`)]
      : h("p.muted", "No design is recommended, for the reason above."),
    bill.map(readyTable),
    frontier && plotFigure(frontier),
    others.map(readyTable),
    h(
      "",
      tables.filter(isFolded).map((table) => fold(FOLDED[table.name], readyTable(table))),
      notes.length > 0 && fold("Assumptions", bullets(notes)),
    ),
  ];
}
