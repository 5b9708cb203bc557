// One spec, edited as a form or as YAML, checked as it changes, and submitted.

import { costsForm, isPlan } from "../advice/costs.js";
import { classesOf, leftOut } from "../data/summary.js";
import { api, isAbort, whenTypingStops } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { clearErrors, goToError, isRefusal, reportingErrors, showErrors } from "../lib/errors.js";
import { field } from "../lib/fields.js";
import { counted } from "../lib/format.js";
import { card, dotted } from "../lib/layout.js";
import { address } from "../lib/link.js";
import { titleOf } from "../lib/words.js";
import { editsIn, keepEdits } from "./edits.js";
import { estimatePanel } from "./estimate.js";
import { showDefaults, specCards } from "./form.js";
import { asList, withLowerCaseFields } from "./values.js";

const YAML_HELP = "The same settings as text, to edit, keep, or run with `seqplan submit`.";

/**
 * `given` is the spec to start from, and `source` says where its samples come from.
 * `ending` follows the job's address, in the page that is opened next.
 */
export async function studyEditor(given, source, ending = "") {
  const asGiven = (error) => {
    if (!isRefusal(error)) throw error;
    return { spec: given, resolved: given, samples: [] };
  };
  // Its advice may raise a question, which must not keep the rest from being shown.
  const first = await api.ask("/specs", { ...given, advice: undefined }).catch(asGiven);
  const schema = await api.get("/schema", { classes: first.classes });
  const start = { ...editable(first), advice: given.advice };
  const linked = editsIn(address().query, start);
  const estimate = estimatePanel(() => goToError(element));
  const samples = h(".stack");
  const yaml = h("textarea.code", { rows: 24, spellcheck: "false", wrap: "off" });
  const reviewSoon = whenTypingStops(review);
  const body = h(".stack", { oninput: edited });
  const tabs = ["Form", "YAML"].map((name) => button(name, () => switchTo(name)));
  const visitKey = crypto.getRandomValues(new Uint32Array(4)).join("-");
  let view, spec, costs;
  let edits = 0;

  function show(name, ...content) {
    view = name;
    for (const tab of tabs) tab.ariaPressed = String(tab.textContent === name);
    fill(body, content);
  }

  function showForm(shown, prices) {
    spec = shown;
    costs = isPlan(spec, schema) ? costsForm(schema, spec.advice, prices) : null;
    const [name, ...rest] = specCards(spec, schema);
    show("Form", name, costs && card("Your target and costs", costs.element), rest);
  }

  function showYaml(text) {
    yaml.value = text;
    show("YAML", h(".card", field("yaml", "Spec", yaml, YAML_HELP)));
  }

  function written() {
    if (view === "YAML") return yaml.value;
    return costs ? { ...spec, advice: costs.read() } : spec;
  }

  /** Send the spec, and fit a refusal to the view. */
  async function send(path, headers) {
    try {
      return await api.ask(path, written(), headers);
    } catch (error) {
      if (error.status !== 422) throw error;
      if (view === "YAML") error.errors = [{ field: "yaml", message: error.message }];
      else costs?.explain(error);
      for (const problem of error.errors) problem.otherRemedy = batchRemedy(problem);
      throw error;
    }
  }

  /** A column that fixes the class is either biology or a batch, and batches have no box here. */
  function batchRemedy({ option, value }) {
    function makeBatch() {
      for (const block of asList(spec.data)) block.batch = value;
      edited();
    }
    const label = `Set “${titleOf("batch")}” to ${value}`;
    return option === "biology" && value && button(label, makeBatch, "remedy");
  }

  function keep() {
    keepEdits(start, view === "YAML" ? { yaml: yaml.value } : { spec, prices: costs?.typed() });
  }

  function edited() {
    edits += 1;
    keep();
    reviewSoon();
  }

  function showChecked(checked) {
    clearErrors(element);
    estimate.show(checked);
    showResolved(checked);
  }

  function showResolved({ resolved, samples: kept }) {
    showDefaults(body, resolved);
    const content = [source && h("p.muted", source), kept.map(keptSamples)];
    fill(samples, (source || kept.length > 0) && card("Your samples", content));
  }

  async function review(isLatest = () => true) {
    try {
      const checked = await send("/specs");
      if (isLatest()) showChecked(checked);
    } catch (error) {
      if (isAbort(error) || !isLatest()) return;
      showErrors(element, error);
      estimate.showMistake();
    }
  }

  async function switchTo(name) {
    if (name === view) return;
    await reportingErrors(element, async () => {
      const checked = await send("/specs");
      if (name === "YAML") showYaml(checked.yaml);
      else showForm(editable(checked));
      keep();
      showChecked(checked);
    });
  }

  async function run() {
    // The key makes it safe to send again if the answer is lost.
    const job = await send("/jobs", { "Idempotency-Key": `${visitKey}-${view}-${edits}` });
    location.hash = `#/jobs/${job.id}${ending}`;
  }

  const element = h(
    ".editor",
    h(".stack", h(".tabs", { role: "group", "aria-label": "Edit as" }, tabs), samples, body),
    h(
      "section.card.launch",
      h("h2", "This study"),
      estimate.element,
      h(".other-errors"),
      button("Run the study", () => reportingErrors(element, run), "primary"),
      h("p.help", "You can close this page while it runs."),
    ),
  );
  if (linked.yaml) showYaml(linked.yaml);
  else showForm(linked.spec, linked.prices);
  showResolved(first);
  await review();
  return element;
}

/** The spec with its defaults written out, but no seed or metric that the user did not choose. */
function editable({ spec, resolved }) {
  const { seed, metrics = resolved.metrics } = withLowerCaseFields(spec);
  return { ...withLowerCaseFields(resolved), seed: seed ?? undefined, metrics };
}

function keptSamples(kept) {
  const columns = ["group", "batch"].map((name) => kept[name] && `${titleOf(name)}: ${kept[name]}`);
  const details = dotted(kept.donors && counted(kept.donors, "donor"), ...columns);
  return [h("", h("strong", classesOf(kept)), h("p.help", details)), leftOut(kept)];
}
