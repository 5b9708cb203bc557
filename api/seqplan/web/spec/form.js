// A spec as a form, made from the server's schema. Editing the form edits the spec.

import { CHOICES } from "../data/design.js";
import { fold } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { capital } from "../lib/format.js";
import { card } from "../lib/layout.js";
import { titleOf } from "../lib/words.js";
import { inputFor, listInput, partInput } from "./inputs.js";
import { asList, asText, modelsIn } from "./values.js";

const CHOSEN_EARLIER = ["dataset", ...CHOICES];
const ALWAYS_SHOWN = ["samples", "reads"];
const GUESSES = ["markers", "fold_change", "marker_cpm", "biological_cv"]; // stand in for a pilot
const FINE_POINTS = ["library_spread", "library_cv"];
const LISTS = "Give several values, with spaces between them, to try each one.";

/** The cards of the form: the name, the data, and then the rest, folded away. */
export function specCards(spec, schema) {
  const [name, ...others] = schema.study;
  const metrics = schema.metrics.map((metric) => ({ ...metric, title: capital(metric.title) }));
  const analyses = asList(spec.analysis).map((block) => analysisFields(block, schema));
  const scoring = [
    field(
      "metrics",
      "Metrics",
      listInput(metrics, spec, "metrics", []),
      "How a classifier is scored. The first that you tick leads the report.",
    ),
    schema.evaluation.map((about) => inputFor(about, spec.evaluation, "evaluation")),
  ];
  return [
    h(".card", inputFor(name, spec, "")),
    card("Designs to try", dataBlocks(asList(spec.data), schema)),
    card(
      "Analysis",
      h("p.muted", "Each design is analysed with every combination of these methods."),
      h(
        "",
        analyses.map((fields, n) =>
          blockFold(
            n,
            `Classifiers and genes${analyses.length > 1 ? `, set ${n + 1}` : ""}`,
            fields,
          ),
        ),
        fold("Scoring", h(".fields", scoring)),
        fold(
          "Replicates and seed",
          h(
            ".fields",
            others.map((about) => inputFor(about, spec, "")),
          ),
        ),
      ),
    ),
  ];
}

/** Show in each empty box what the server puts in its place. */
export function showDefaults(root, resolved) {
  for (const box of root.querySelectorAll("[data-path] > [data-resolved]")) {
    const [section, name] = box.parentElement.dataset.path.split(".");
    const block = box.closest("[data-block]")?.dataset.block ?? 0;
    const value = name ? asList(resolved[section])[block]?.[name] : resolved[section];
    if (!box.value) box.placeholder = asText(value) || box.dataset.resolved;
  }
}

/** One of a section's blocks. Errors find it by its number. */
function blockFold(number, title, content) {
  const element = fold(title, content);
  element.dataset.block = number;
  return element;
}

function dataBlocks(blocks, schema) {
  if (blocks.length === 1) return [h("p.muted", LISTS), dataFields(blocks[0], schema)];
  return h(
    "",
    blocks.map((block, n) => blockFold(n, blockTitle(block, blocks), dataFields(block, schema))),
  );
}

/** Name a block by what sets it apart from the others. */
function blockTitle(block, blocks) {
  const differs = (name) => blocks.some((other) => asText(other[name]) !== asText(block[name]));
  const phrases = Object.keys(block)
    .filter(differs)
    .map((name) => `${titleOf(name)}: ${asText(block[name])}`);
  return phrases.join("; ") || (block.dataset ? "The whole dataset" : "The usual settings");
}

function dataFields(block, schema) {
  const everyField = modelsIn(block, schema).flatMap((model) => model.fields);
  const fields = [...new Map(everyField.map((about) => [about.name, about])).values()].filter(
    ({ name }) => !CHOSEN_EARLIER.includes(name),
  );
  const isMain = ({ name }) =>
    [...ALWAYS_SHOWN, ...GUESSES].includes(name) || (name in block && !FINE_POINTS.includes(name));
  const inputs = (some) =>
    h(
      ".fields",
      some.map((about) => inputFor(about, block, "data")),
    );
  return [
    inputs(fields.filter(isMain)),
    fold("More about the data", inputs(fields.filter((about) => !isMain(about)))),
  ];
}

function analysisFields(block, schema) {
  const inputOf = (about) =>
    about.type === "part"
      ? partInput(about, schema.parts[about.name], block)
      : inputFor(about, block, "analysis");
  return h(".fields", schema.analysis.map(inputOf));
}
