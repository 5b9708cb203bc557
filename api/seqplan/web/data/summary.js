// A dataset in a line, and in full.

import { fold } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { counted, moment, short, whole } from "../lib/format.js";
import { bullets, card, dotted, facts } from "../lib/layout.js";
import { session } from "../lib/session.js";
import { notice } from "../lib/states.js";

/** Of a description, or of the samples that are kept. */
export function classesOf({ classes, positive }) {
  const sizes = Object.entries(classes).sort(([a], [b]) => (b === positive) - (a === positive));
  return sizes.map(([name, size]) => `${name} (${whole(size)})`).join(positive ? " against " : ", ");
}

/** The samples that are too shallow, if there are any. */
export function leftOut({ samples, left_out: left = [] }) {
  if (!left.length) return null;
  const named = left.map(({ sample, label, reads }) => `${sample} (${label}, ${short(reads)})`);
  const share = `${whole(left.length)} of the ${whole(samples + left.length)} samples`;
  return [
    notice("warning", `“Fewest reads” leaves out ${share}.`),
    fold("Samples left out", h("p.help", named.join(", "))),
  ];
}

export function datasetRow({ name, owner, created, description }, ...actions) {
  const details = dotted(
    classesOf(description) || `${counted(description.samples, "sample")}, classes not chosen`,
    counted(description.genes, "gene"),
    moment(created),
    (session.user.admin || owner !== session.user.name) && `by ${owner}`,
  );
  return h("li", h(".name", h("strong", name), h("p.help", details)), h(".row", actions));
}

/** `show` takes the samples that are kept, where those are not all. */
export function understood({ name, owner, description }) {
  const figures = h(".stack");

  function show({ samples, library_sizes: { smallest, median, largest } }) {
    const among = samples < description.samples ? ` of ${whole(description.samples)}` : "";
    const sizes = `Libraries hold from ${short(smallest)} to ${short(largest)} reads.`;
    fill(
      figures,
      facts([
        ["Samples", whole(samples) + among],
        ["Genes", whole(description.genes)],
        ["Median reads", short(median)],
      ]),
      bullets([sizes, ...description.notes]),
    );
  }

  show(description);
  const element = card(
    "What was understood",
    h("p.muted", dotted(name, description.format, owner !== session.user.name && `by ${owner}`)),
    figures,
    fold("Sample names", h("p.help", description.sample_names.join(", "))),
  );
  return { element, show };
}
