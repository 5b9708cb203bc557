// The form for a lab's target and prices.

import { fold } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { field, input, mistake, select, setOptions } from "../lib/fields.js";
import { capital, isShare, plain } from "../lib/format.js";
import { modelsOf } from "../spec/values.js";

// Shares are typed as percentages. Defaults and bounds come from the server.
const FIELDS = {
  target_error: { title: "Target", share: true },
  budget: { title: "Budget", help: "Optional. The most that the study may cost." },
  cost_per_sample: {
    title: "Cost per sample",
    help: "To collect it and prepare its library, in any currency.",
  },
  cost_per_million_reads: {
    title: "Cost per million reads",
    help: "Of sequencing, in the same currency.",
  },
  probability: {
    title: "Certainty (%)",
    share: true,
    help: "How sure you want to be that the study meets the target.",
  },
  assigned_fraction: {
    title: "Reads assigned to genes (%)",
    share: true,
    help: "The share of sequenced reads that end up counted.",
  },
  cost_per_donor: {
    title: "Cost per donor",
    help: "To recruit one, besides the cost of the samples.",
  },
};

const BOUNDS = {
  minimum: ["at least", (value, bound) => value < bound],
  exclusiveMinimum: ["above", (value, bound) => value <= bound],
  maximum: ["at most", (value, bound) => value > bound],
  exclusiveMaximum: ["below", (value, bound) => value >= bound],
};

export const isPlan = (spec) => modelsOf(spec).some((m) => ["pilot", "transcriptome"].includes(m));

/** Takes the server's schema. `offer` says which of its metrics the study measures. */
export function costsForm({ metrics, advice: rules }, request = {}) {
  const metric = select([], null, () => {
    boxes.target_error.value = ""; // a target means nothing in another metric
    describeTarget();
  });
  const boxes = {};
  const fields = {};
  const scaleOf = (name, metricName) =>
    FIELDS[name].share && (name !== "target_error" || isShare(metricName)) ? 100 : 1;
  for (const [name, { title, help }] of Object.entries(FIELDS)) {
    const value = request[name] ?? rules[name].default;
    const scaled = value == null ? "" : value * scaleOf(name, request.metric);
    boxes[name] = input(scaled && Number(scaled.toPrecision(12)), { inputmode: "decimal" });
    fields[name] = field(name, title, boxes[name], help);
  }

  function describeTarget() {
    const { name, title, help, higher_is_better } = metrics.find((m) => m.name === metric.value);
    const aim = higher_is_better ? `The ${title} to reach` : `The ${title} to stay under`;
    fields.target_error.querySelector("label").textContent = `Target${isShare(name) ? " (%)" : ""}`;
    fields.target_error.querySelector(".help").textContent =
      `${aim}. With no target or budget, you learn where more money stops helping.`;
    metricField.querySelector(".help").textContent = help;
  }

  function offer(names) {
    const before = metric.value || request.metric;
    const options = metrics.filter(({ name }) => names.includes(name));
    const chosen = [before, rules.metric.default, names[0]].find((name) => names.includes(name));
    setOptions(
      metric,
      options.map(({ name, title }) => [name, capital(title)]),
      chosen,
    );
    if (before && before !== chosen) boxes.target_error.value = "";
    describeTarget();
  }

  function read() {
    const numbers = Object.keys(FIELDS).map((name) => [
      name,
      numberIn(name, boxes[name].value, scaleOf(name, metric.value), rules[name]),
    ]);
    return { ...Object.fromEntries(numbers), metric: metric.value };
  }

  const metricField = field("metric", "Metric of the target", metric);
  const [main, more] = [Object.values(fields).slice(0, 4), Object.values(fields).slice(4)];
  const element = h(
    ".stack",
    h(".fields", main),
    fold("More about the target and costs", h(".fields", metricField, more)),
  );
  return { element, offer, read };
}

/** Checked here, since the server would only see the number once the job has run. */
function numberIn(name, typed, scale, rule) {
  const text = scale > 1 ? typed.replace("%", "").trim() : typed.trim();
  if (!text && rule.default == null) return null;
  if (!/^\d*\.?\d+$/.test(text)) {
    throw mistake(name, "Must be a plain number, with no commas or currency sign.");
  }
  const value = Number((text / scale).toPrecision(12));
  if (scale > 1 && name === "target_error" && value < 0.01 && !typed.includes("%")) {
    throw mistake(
      name,
      `Write ${plain(100 * text)} for ${plain(100 * text)}%, or ${text}% if meant.`,
    );
  }
  const bounds = rule.anyOf?.[0] ?? rule;
  for (const [bound, [words, breaks]] of Object.entries(BOUNDS)) {
    if (breaks(value, bounds[bound])) {
      throw mistake(name, `Must be ${words} ${plain(bounds[bound] * scale)}.`);
    }
  }
  return value;
}
