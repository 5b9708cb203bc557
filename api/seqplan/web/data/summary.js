// A dataset in a line, and in full.

import { fold } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { counted, moment, short, whole } from "../lib/format.js";
import { bullets, card, dotted, facts } from "../lib/layout.js";
import { inPageWords } from "../lib/words.js";

export function classesOf({ description }) {
  const classes = Object.entries(description.classes);
  classes.sort(([name]) => (name === description.positive ? -1 : 1));
  return classes.map(([name, size]) => `${name} (${whole(size)})`).join(" against ");
}

export function datasetRow(dataset, ...actions) {
  const details = dotted(
    classesOf(dataset) || `${counted(dataset.description.samples, "sample")}, classes not chosen`,
    counted(dataset.description.genes, "gene"),
    moment(dataset.created),
  );
  return h("li", h(".name", h("strong", dataset.name), h("p.help", details)), h(".row", actions));
}

export function understood({ name, description }) {
  const { smallest, median, largest } = description.library_sizes;
  const sizes = `Libraries hold from ${short(smallest)} to ${short(largest)} reads.`;
  return card(
    "What was understood",
    h("p.muted", dotted(name, description.format)),
    facts([
      ["Samples", whole(description.samples)],
      ["Genes", whole(description.genes)],
      ["Median reads", short(median)],
    ]),
    bullets([sizes, ...description.notes.map(inPageWords)]),
    fold("Sample names", h("p.help", description.sample_names.join(", "))),
  );
}
