// A piece of advice: the design, its bill, and what else money would buy.

import { plotFigure } from "../charts/plot.js";
import { readyTable } from "../job/parts.js";
import { button, fold } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { bullets, facts } from "../lib/layout.js";

const FOLDED = { frontier: "The best design at each cost" };
const FIRST = ["studies", "validation", "bill", "validation-bill"];

/** `frontier` is the plot of the job's own advice. */
export function designParts({ design, key_facts, tables, notes, justification }, frontier) {
  const isFolded = ({ name }) => frontier && name in FOLDED;
  const [first, others] = [true, false].map((wanted) =>
    tables.filter((table) => FIRST.includes(table.name) === wanted && !isFolded(table)),
  );
  return [
    design
      ? [facts(key_facts), h("p.muted", `Analysed with ${design.pipeline_title}.`)]
      : h("p.muted", "No design is recommended, for the reason above."),
    first.map(readyTable),
    justification && toPaste(justification),
    frontier && plotFigure(frontier),
    others.map(readyTable),
    h(
      "",
      tables.filter(isFolded).map((table) => fold(FOLDED[table.name], readyTable(table))),
      notes.length > 0 && fold("Assumptions", bullets(notes)),
    ),
  ];
}

function toPaste(text) {
  const [paragraph, status] = [h("blockquote", text), h("span.muted", { role: "status" })];

  // `navigator.clipboard` does not exist on a lab's server that has no HTTPS.
  function copy() {
    getSelection().selectAllChildren(paragraph);
    status.textContent = document.execCommand("copy") ? "Copied." : "Press Ctrl+C to copy it.";
  }

  return h(
    ".justification",
    h("p.help", "A sample size justification, to paste into a proposal."),
    paragraph,
    h(".row", button("Copy the justification", copy), status),
  );
}
