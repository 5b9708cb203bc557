// One spec, edited as a form or as YAML, checked as it changes, and submitted.

import { costsForm, isPlan } from "../advice/costs.js";
import { rememberRequest } from "../advice/memory.js";
import { api, pause } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { clearErrors, field, reportingErrors, showErrors } from "../lib/fields.js";
import { card } from "../lib/layout.js";
import { estimatePanel } from "./estimate.js";
import { specCards } from "./form.js";
import { asList, nameOf, withLowerCaseFields } from "./values.js";

const YAML_HELP = "The same settings as text, to edit, keep, or run with `seqplan submit`.";
const COSTS_HELP =
  "These stay in this browser. Open the finished job here to get the design, and a PDF that has it.";

/** `start` is a spec, as text or as data. `request` holds costs and a target to start from. */
export async function studyEditor(start, request) {
  const [schema, first] = await Promise.all([api.get("/schema"), api.ask("/specs", start)]);
  const costs = costsForm(schema, request);
  const costsCard = card("Your target and costs", costs.element, h("p.help", COSTS_HELP));
  const estimate = estimatePanel();
  const yaml = h("textarea.code", { rows: 24, spellcheck: "false", wrap: "off" });
  const body = h(".stack", { oninput: edited });
  const views = { Form: showForm, YAML: showYaml };
  const tabs = Object.keys(views).map((name) => button(name, () => switchTo(name)));
  const visitKey = crypto.getRandomValues(new Uint32Array(4)).join("-");
  let spec, view;
  let edits = 0;

  const written = () => (view === "YAML" ? yaml.value : spec);

  function showForm() {
    const [name, ...rest] = specCards(spec, schema);
    fill(body, name, costsCard, rest);
  }

  function showYaml(checked) {
    yaml.value = checked.yaml;
    fill(body, h(".card", field("yaml", "Spec", yaml, YAML_HELP)), costsCard);
  }

  function open(name, checked) {
    view = name;
    spec = editable(checked);
    for (const tab of tabs) tab.ariaPressed = String(tab.textContent === name);
    views[name](checked);
    offerCosts(checked);
  }

  function offerCosts({ resolved }) {
    costsCard.hidden = !isPlan(resolved) && !request;
    costs.offer(asList(resolved.metrics).map(nameOf));
  }

  async function check() {
    try {
      return await api.ask("/specs", written());
    } catch (error) {
      if (error.status === 422) explain(error, view === "YAML");
      throw error;
    }
  }

  function switchTo(name) {
    return name === view || reportingErrors(element, async () => open(name, await check()));
  }

  async function edited({ target }) {
    if (costsCard.contains(target)) return;
    const edit = ++edits;
    await pause(500);
    if (edit !== edits) return;
    try {
      const checked = await check();
      if (edit !== edits) return;
      clearErrors(element);
      offerCosts(checked);
      estimate.show(checked);
    } catch (error) {
      if (edit !== edits) return;
      showErrors(element, error);
      estimate.showMistake();
    }
  }

  async function run() {
    offerCosts(await check());
    const wish = costsCard.hidden ? null : costs.read();
    // The key makes it safe to send again if the answer is lost.
    const job = await api.ask("/jobs", written(), { "Idempotency-Key": `${visitKey}-${edits}` });
    if (wish) rememberRequest(job.id, wish, { due: true });
    location.hash = `#/jobs/${job.id}`;
  }

  const element = h(
    ".editor",
    h(".stack", h(".tabs", { role: "group", "aria-label": "Edit as" }, tabs), body),
    h(
      "section.card.launch",
      h("h2", "This study"),
      estimate.element,
      h(".other-errors"),
      button("Run the study", () => reportingErrors(element, run), "primary"),
      h("p.help", "You can close this page while it runs."),
    ),
  );
  open("Form", first);
  estimate.show(first);
  return element;
}

/** The spec with its defaults written out, but no seed that the user did not choose. */
function editable({ spec, resolved }) {
  const seed = withLowerCaseFields(spec).seed ?? undefined;
  return { ...withLowerCaseFields(resolved), seed };
}

/** Fit the server's refusal to the view: YAML has one field, and the form has its own commas. */
function explain(error, inYaml) {
  if (inYaml) error.errors = [{ field: "yaml", message: error.message }];
  for (const problem of inYaml ? [] : error.errors) {
    if (/got '.*\d,\d/.test(problem.message)) {
      problem.message += ". Write numbers without commas, and put a space between values.";
    }
  }
}
