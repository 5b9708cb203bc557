// Classifying new samples, with a model file or the model of a job.

import { fileChooser, picker } from "../data/chooser.js";
import { readingOptions } from "../data/options.js";
import { Selection } from "../data/selection.js";
import { api } from "../lib/api.js";
import { form, submitButton } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { mistake, reportingErrors } from "../lib/errors.js";
import { field, input } from "../lib/fields.js";
import { heading } from "../lib/layout.js";
import { PURPOSES, titleOf } from "../lib/words.js";
import { predictionCards } from "../model/predictions.js";

const LEAD = "Give a model and the counts of one sample or many. The server keeps none of them.";
const SHEET_HELP = "Optional. With each sample’s true class, you get a validation report as well.";
const OF_A_JOB = ["job", "sensitivity", "specificity", "pipeline"];

export async function predictPage(query) {
  const job = query.has("job") && (await api.get(`/jobs/${encodeURIComponent(query.get("job"))}`));
  const files = new Selection();
  const chooser = fileChooser(files, { sheet: SHEET_HELP });
  const options = readingOptions(["samples_in", "decimal", "strand", "sample_column", "ignore"]);
  const label = input("", { placeholder: "Work it out" });
  const modelName = h("span.muted", job ? `The classifier of “${job.name}”` : "None is chosen yet.");
  const [status, results] = [h("span.muted", { role: "status" }), h(".stack", { hidden: true })];
  let model = job ? [...query].filter(([name]) => OF_A_JOB.includes(name)) : [];

  function chooseModel([{ file, path }]) {
    model = [["model", file]];
    fill(modelName, path);
  }

  function showProgress(share) {
    status.textContent = share < 1 ? `Sending… ${Math.floor(100 * share)}%` : "Classifying…";
  }

  async function predict() {
    await chooser.settled();
    if (!model.length) throw mistake("model", "Choose the model file first.");
    if (!files.counts.length) throw mistake("counts", "Add your counts first.");
    const body = await files.asForm();
    for (const pair of [...model, ...options.values(), ["label", label.value]]) body.append(...pair);
    results.hidden = true; // earlier samples' results must not pass for these
    try {
      fill(results, predictionCards(await api.upload("/predictions", body, showProgress)));
      results.hidden = false;
      scrollTo(0, 0);
    } finally {
      status.textContent = "";
    }
  }

  const element = form(
    () => reportingErrors(element, predict),
    h(
      ".field",
      { "data-path": "model" },
      h("h2", "Model"),
      h(".row", picker("Choose a model file", chooseModel, { accept: ".json" }), modelName),
      h("p.error-text", { role: "alert" }),
    ),
    chooser.element,
    h(".fields", field("label", titleOf("label"), label, "The column of true classes, if any.")),
    options.element,
    h(".other-errors"),
    h(".row.end", status, submitButton("Classify the samples")),
  );
  return [heading(PURPOSES.predict, LEAD), results, h(".card", element)];
}
