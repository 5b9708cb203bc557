// Step 2 for a lab's own data: what was understood, and what to compare.

import { classesCard } from "../data/classes.js";
import { choicesIn, designCard } from "../data/design.js";
import { understood } from "../data/summary.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { stepHeading } from "../lib/layout.js";
import { lastKeptAt, linkTo, queryOf } from "../lib/link.js";
import { editsFor } from "../spec/edits.js";

export async function datasetPage(way, id, query) {
  const dataset = await api.get(`/datasets/${id}`);
  const summary = understood(dataset);

  function onDataset(next) {
    location.replace(linkTo(`/${way}/${next.id}`, queryOf(choicesIn(query))));
  }

  function onChoices(choices) {
    const path = `/${way}/${id}/study`;
    const before = lastKeptAt(path);
    const sameSamples = String(queryOf(choicesIn(before))) === String(queryOf(choices));
    location.hash = linkTo(path, queryOf({ ...choices, ...editsFor(before, sameSamples) }));
  }

  const question =
    dataset.labelled && !query.has("change")
      ? designCard(dataset, { onKept: summary.show, onChoices, takesCovariates: way === "compare" })
      : classesCard(dataset, onDataset);
  return [
    stepHeading(way, 1, "Check that your files were understood, and say what to compare."),
    h(".halves", summary.element, await question),
  ];
}
