// The form for a lab's target and prices.

import { fold } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { field, input, mistake, select, setOptions } from "../lib/fields.js";
import { capital, isShare, plain } from "../lib/format.js";
import { modelsOf } from "../spec/values.js";

// Shares are typed as percentages. A field with no `usual` value may be left empty.
const FIELDS = {
  target_error: { title: "Target", share: true, least: 0.0001, most: 0.9999 },
  budget: { title: "Budget", least: 0.01, help: "Optional. The most that the study may cost." },
  cost_per_sample: {
    title: "Cost per sample",
    usual: 100,
    help: "To collect it and prepare its library, in any currency.",
  },
  cost_per_million_reads: {
    title: "Cost per million reads",
    usual: 5,
    help: "Of sequencing, in the same currency.",
  },
  probability: {
    title: "Certainty (%)",
    usual: 0.8,
    share: true,
    least: 0.5,
    most: 0.99,
    help: "How sure you want to be that the study meets the target.",
  },
  assigned_fraction: {
    title: "Reads assigned to genes (%)",
    usual: 0.7,
    share: true,
    least: 0.001,
    most: 1,
    help: "The share of sequenced reads that end up counted.",
  },
  cost_per_donor: {
    title: "Cost per donor",
    usual: 0,
    help: "To recruit one, besides the cost of the samples.",
  },
};

export const isPlan = (spec) => modelsOf(spec).some((m) => ["pilot", "transcriptome"].includes(m));

/** `metrics` are the schema's. `offer` says which of them the study measures. */
export function costsForm(metrics, request = {}) {
  const metric = select([], null, () => {
    boxes.target_error.value = ""; // a target means nothing in another metric
    describeTarget();
  });
  const boxes = {};
  const fields = {};
  const scaleOf = (name, metricName) =>
    FIELDS[name].share && (name !== "target_error" || isShare(metricName)) ? 100 : 1;
  for (const [name, { title, help, usual }] of Object.entries(FIELDS)) {
    const value = request[name] ?? usual;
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
    const chosen = [before, "balanced_error", names[0]].find((name) => names.includes(name));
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
      numberIn(name, boxes[name].value, scaleOf(name, metric.value)),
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
function numberIn(name, typed, scale) {
  const { usual, least = 0, most = 1e12, share } = FIELDS[name];
  const text = scale > 1 ? typed.replace("%", "").trim() : typed.trim();
  if (!text && usual === undefined) return null;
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
  if (value < least || value > most) {
    const range = share || value > most ? ` and at most ${plain(most * scale)}` : "";
    throw mistake(name, `Must be at least ${plain(least * scale)}${range}.`);
  }
  return value;
}
