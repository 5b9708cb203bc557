// A job's advice, and the form to ask again. Only that form's button ever asks.

import { filledFrom } from "../job/parts.js";
import { isActive } from "../job/status.js";
import { api, pause } from "../lib/api.js";
import { fold, form, submitButton } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { remedyFor, reportingErrors } from "../lib/errors.js";
import { card } from "../lib/layout.js";
import { address } from "../lib/link.js";
import { session } from "../lib/session.js";
import { loading, notice } from "../lib/states.js";
import { editsIn, keepEdits } from "../spec/edits.js";
import { costsForm } from "./costs.js";
import { designParts } from "./design.js";

const INVITATION = "Give your prices and a target to get a recommended design.";
const WAITING = "The recommended design appears here, and in the PDF, when the job has finished.";
const CONFIRMING = "Working out the design, and confirming it on fresh replicates…";
const NOT_YOURS = "The PDF and the answer above keep to what the job’s owner asked.";

/** `planned` is the `advice` section of the job's spec, as it was when the page opened. */
export function advicePanel(page, planned, schema) {
  const { id, owner, metrics } = page.job();
  const isOwner = owner === session.user.name;
  const [own, asked, question] = [h(".stack.design"), h(".stack.design"), h("")];
  const folded = fold("Set the target and costs", question);
  const element = card("What to run, and what it costs", own, folded, asked);
  element.classList.add("advice");
  const typed = () => editsIn(address().query, {}).prices;
  let request = planned;

  async function ask(costs) {
    const asking = api.ask(`/jobs/${id}/advice`, withBlanksCleared(costs.read(), schema.advice));
    // The owner's request withdraws the old design long before it is answered.
    if (isOwner) pause(500).then(page.look);
    const advice = await asking.catch((error) => {
      costs.explain(error);
      throw error;
    });
    if (isOwner) keepEdits({}, {});
    if (isOwner) await page.look();
    else fill(asked, notice("info", advice.reason), advice.design && designParts(advice));
    (isOwner ? element : asked).scrollIntoView({ block: "nearest" });
  }

  const offerForm = filledFrom(question, (start) => {
    const costs = costsForm(schema, start ?? {}, typed());
    const asking = form(
      () => reportingErrors(asking, () => ask(costs)),
      !isOwner && h("p.muted", NOT_YOURS),
      costs.element,
      h(".other-errors"),
      h(".row.end", submitButton("Get the advice")),
    );
    costs.offer(metrics);
    asking.addEventListener("input", () => keepEdits({}, { prices: costs.typed() }));
    return asking;
  });

  const showOwn = filledFrom(own, (advice, frontier, isDue, isRunning, isRefused, soFar) => {
    if (advice) return designParts(advice, frontier);
    const awaited = isRunning ? h("p.muted", WAITING) : loading(CONFIRMING);
    if (isDue) return [soFar && h("p", soFar), awaited];
    return !isRefused && h("p.muted", INVITATION);
  });

  function show({ findings, frontier }, job) {
    const { advice, advice_due, objection, answer } = findings;
    const isFirst = !question.firstChild;
    element.hidden = !findings.takes_advice || (isActive(job) && !advice_due);
    folded.hidden = isActive(job);
    if (!findings.takes_advice) return;
    request = advice?.request ?? request;
    offerForm(request);
    const isAwaited = findings.kind === "forecast" && !advice && !advice_due;
    if (isFirst) folded.open = isAwaited || Object.keys(typed()).length > 0;
    showOwn(advice, frontier, advice_due, isActive(job), Boolean(objection), answer.provisional);
  }

  /** Buttons that put each possible answer to a caution into the form. */
  function answersTo({ option, value }) {
    const rule = schema.advice[option];
    if (!rule || element.hidden || folded.hidden) return [];
    const values = rule.anyOf?.[0].enum ?? [value];
    return values.map((each) => remedyFor(element, { option, value: each }));
  }

  return { element, show, answersTo };
}

/** The job keeps what it was told of its pilot, unless a request says that it no longer holds. */
function withBlanksCleared(request, rules) {
  const blank = (name) => (typeof (rules[name].default ?? null) === "object" ? null : undefined);
  return Object.fromEntries(Object.entries(request).map(([name, v]) => [name, v ?? blank(name)]));
}
