// A job's recommended design and cost frontier, and the form to ask again.

import { frontierChart } from "../charts/frontier.js";
import { api, isAbort } from "../lib/api.js";
import { fold, form, submitButton } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { reportingErrors } from "../lib/fields.js";
import { capital, money, percent, score, short, whole } from "../lib/format.js";
import { bullets, card, facts, table } from "../lib/layout.js";
import { loading, notice } from "../lib/states.js";
import { inPageWords } from "../lib/words.js";
import { costsForm } from "./costs.js";
import { isDue, rememberedRequest, rememberRequest } from "./memory.js";

/** `onAdvice` is told of advice that changes the job's answer. */
export function advicePanel(id, metrics, onAdvice) {
  const path = `/jobs/${id}`;
  const [result, question] = [h(".stack"), h("")];
  const element = card("What to run, and what it costs", result, question);
  let advice = null;
  let settled = Promise.resolve();

  async function ask(request) {
    advice = await api.ask(`${path}/advice`, request);
    rememberRequest(id, request, { due: false });
    show();
    await onAdvice();
  }

  function show() {
    const invitation = "Give your prices and a target to get a recommended design.";
    fill(result, advice ? adviceParts(advice, metrics) : h("p.muted", invitation));
  }

  function offerForm(job, open) {
    const costs = costsForm(metrics, advice?.request ?? rememberedRequest(id));
    const asking = form(
      () => reportingErrors(asking, () => ask(costs.read())),
      costs.element,
      h(".other-errors"),
      h(".row.end", submitButton("Get the advice")),
    );
    costs.offer(job.metrics);
    fill(question, Object.assign(fold("Set the target and costs", asking), { open }));
  }

  async function loadKept() {
    // Only a job with advice has this figure, and asking for advice that is not there is an error.
    const { figures } = await api.get(`${path}/figures`);
    if (figures.some(({ name }) => name === "frontier")) advice = await api.get(`${path}/advice`);
    show();
  }

  async function settle(job, expected) {
    const due = isDue(id) && job.state === "succeeded";
    fill(result, loading(due ? "Confirming the best design on fresh replicates…" : undefined));
    try {
      await (due ? ask(rememberedRequest(id)) : loadKept());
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
      const request = advice?.request ?? rememberedRequest(id);
      if (request) rememberRequest(id, request, { due: true });
      element.hidden = !request;
      fill(result, h("p.muted", "The recommended design appears here when the job has finished."));
      fill(question);
    },
  };
}

function adviceParts(advice, metrics) {
  const { design, frontier, request, notes } = advice;
  const { title } = metrics.find(({ name }) => name === request.metric);
  return [
    design ? designFacts(design, request, title) : notice("warning", advice.reason),
    design && h("p.muted", `Analysed with ${design.pipeline_title}.`),
    frontier.length > 0 && frontierChart(advice, title),
    h(
      "",
      frontier.length > 0 && fold("The best design at each cost", frontierTable(advice, title)),
      notes.length > 0 && fold("Assumptions", bullets(notes.map(inPageWords))),
    ),
  ];
}

function designFacts(design, { metric }, title) {
  const chance = design.probability != null && `${Math.floor(100 * design.probability + 0.5)}%`;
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
