// Step 2 for a lab's own data: what was understood, and what to compare.

import { classesForm } from "../data/classes.js";
import { designForm } from "../data/design.js";
import { understood } from "../data/summary.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { stepHeading } from "../lib/layout.js";

export async function datasetPage(purpose, id, query) {
  const dataset = await api.get(`/datasets/${id}`);
  const settled = dataset.labelled && !query.has("classes");
  return [
    stepHeading(purpose, 1, "Check that your files were understood, and say what to compare."),
    h(
      ".halves",
      understood(dataset),
      settled ? designForm(purpose, dataset, query) : classesForm(purpose, dataset),
    ),
  ];
}
