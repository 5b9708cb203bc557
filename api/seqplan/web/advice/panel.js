// A job's recommended design and cost frontier, and the form to ask again.

import { frontierChart } from "../charts/frontier.js";
import { api, isAbort } from "../lib/api.js";
import { fold, form, submitButton } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { reportingErrors } from "../lib/errors.js";
import { capital, money, percent, score, short, whole } from "../lib/format.js";
import { bullets, card, facts, table } from "../lib/layout.js";
import { mayChange } from "../lib/session.js";
import { loading, notice } from "../lib/states.js";
import { costsForm } from "./costs.js";

const INVITATION = "Give your prices and a target to get a recommended design.";
const WAITING = "The recommended design appears here, and in the PDF, when the job has finished.";
const NOT_YOURS = "The PDF and the answer above keep to what the job’s owner asked.";
const VERDICTS = {
  unreachable: "No design is recommended: none of those tried does well enough.",
  over_budget: "No design is recommended: the budget is too small.",
  unconfirmed: "No design is recommended: the promising ones fell short on fresh replicates.",
  no_signal: "No design is recommended: the pilot shows no clear difference between the classes.",
  confounded: "No design is recommended: in the pilot, class and batch cannot be told apart.",
};

/** `onAdvice` is given each advice that is shown. */
export function advicePanel({ id, owner }, planned, schema, onAdvice) {
  const path = `/jobs/${id}`;
  const [result, question] = [h(".stack"), h("")];
  const element = card("What to run, and what it costs", result, question);
  element.classList.add("advice");
  let advice = null;
  let settled = Promise.resolve();

  async function ask(costs) {
    advice = await api.ask(`${path}/advice`, costs.read()).catch((error) => {
      costs.explain(error);
      throw error;
    });
    await show();
  }

  async function show() {
    fill(
      result,
      advice ? adviceParts(advice, schema.metrics) : h("p.muted", INVITATION),
      !mayChange({ owner }) && h("p.muted", NOT_YOURS),
    );
    if (advice) await onAdvice(advice);
  }

  function offerForm(job, open) {
    const costs = costsForm(schema, advice?.request ?? planned);
    const asking = form(
      () => reportingErrors(asking, () => ask(costs)),
      costs.element,
      h(".other-errors"),
      h(".row.end", submitButton("Get the advice")),
    );
    costs.offer(job.metrics);
    fill(question, Object.assign(fold("Set the target and costs", asking), { open }));
  }

  async function loadKept() {
    // Asking for advice that is not there would log an error.
    if ((await api.get(`${path}/answer`)).advised) advice = await api.get(`${path}/advice`);
    await show();
  }

  async function settle(job, expected) {
    fill(result, loading());
    try {
      await loadKept();
    } catch (error) {
      if (isAbort(error)) throw error;
      fill(result, notice("error", error.message));
    }
    offerForm(job, expected && !advice);
  }

  return {
    element,
    /** The report should wait for this. */
    whenSettled: () => settled,
    /** Call when a job stops running. `expected` is whether its user came for advice. */
    finish(job, expected) {
      element.hidden = !job.progress.done;
      if (job.progress.done) settled = settle(job, expected);
    },
    /** Call when a job is running: advice that it has will be out of date. */
    wait() {
      element.hidden = !advice && !planned;
      fill(result, h("p.muted", WAITING));
      fill(question);
    },
  };
}

function adviceParts(advice, metrics) {
  const { design, frontier, request, notes } = advice;
  const { title } = metrics.find(({ name }) => name === request.metric);
  return [
    design ? designFacts(design, request, title) : notice("warning", VERDICTS[advice.verdict]),
    design && h("p.muted", `Analysed with ${design.pipeline_title}.`),
    frontier.length > 0 && frontierChart(advice, title),
    h(
      "",
      frontier.length > 0 && fold("The best design at each cost", frontierTable(advice, title)),
      fold("Reasons and assumptions", bullets([advice.reason, ...notes])),
    ),
  ];
}

function designFacts(design, { metric }, title) {
  const chance = design.probability != null && `${Math.round(100 * design.probability)}%`;
  return facts([
    ["Samples", whole(design.samples)],
    design.donors && design.donors !== design.samples && ["Donors", whole(design.donors)],
    design.sequenced_reads && ["Reads to order, each", short(design.sequenced_reads)],
    ["Cost", money(design.cost)],
    [`Expected ${title}`, score(design.expected, metric)],
    chance && ["Chance of meeting the target", chance],
  ]);
}

function frontierTable({ frontier, request }, title) {
  const sure = `With ${percent(request.probability)} certainty`;
  const rows = frontier.map((design) => [
    design.pipeline_title,
    whole(design.samples),
    design.sequenced_reads ? short(design.sequenced_reads) : "–",
    money(design.cost),
    score(design.expected, request.metric),
    score(design.assured, request.metric),
  ]);
  const titles = ["Pipeline", "Samples", "Reads to order", "Cost", capital(title), sure];
  return table("Designs and their costs", titles, rows);
}
