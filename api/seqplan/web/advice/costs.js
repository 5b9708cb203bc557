// The form for a lab's target and prices, made from the server's schema.

import { ApiError } from "../lib/api.js";
import { fold } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { mistake } from "../lib/errors.js";
import { field, input, select, setOptions } from "../lib/fields.js";
import { capital, percent } from "../lib/format.js";
import { percentText, shareIn } from "../lib/percent.js";
import { asList, modelsIn, numberOrText } from "../spec/values.js";

const TARGET = "target_error";
const FIRST = [TARGET, "metric", "budget", "cost_per_sample", "cost_per_million_reads", "currency"];
const FOLDS = {
  clinical: "Clinical targets",
  validation: "The validation study",
  other: "More about the target and costs",
};
const ONLY_WHEN_ASKED = ["biology", "genes_chosen"]; // a refusal brings them up
const BOUNDS = {
  minimum: "at least",
  exclusiveMinimum: "above",
  maximum: "at most",
  exclusiveMaximum: "below",
};

/** Whether a spec's job ends in a recommended design. */
export const isPlan = (spec, schema) =>
  "advice" in spec ||
  asList(spec.data).some((block) => modelsIn(block, schema).some((m) => m.kind === "forecast"));

/**
 * `request` has the values to start from, and `typed` the boxes' texts where they differ from it.
 * `read()` gives a request, and `explain(error)` puts its refusal in the units of the boxes.
 */
export function costsForm({ metrics, advice }, request = {}, typed = {}) {
  const rules = Object.fromEntries(
    Object.entries(advice)
      .filter(([, rule]) => !rule.same_as)
      .map(([name, rule]) => [name, { ...rule.anyOf?.[0], ...rule }]),
  );
  const names = [...new Set([...FIRST, ...Object.keys(rules)])];
  const controls = Object.fromEntries(names.map((name) => [name, controlFor(name, rules[name])]));
  const fields = Object.fromEntries(
    names.map((name) => {
      const { title, share, description } = rules[name];
      const label = share ? `${title} (%)` : title;
      return [name, field(`advice.${name}`, label, controls[name], description)];
    }),
  );
  const metric = () => metrics.find(({ name }) => name === controls.metric.value);
  const inPercent = (name) => (name === TARGET ? metric().is_share : rules[name].share);

  function textOf(name, value) {
    if (value == null || !inPercent(name)) return asList(value).join("\n");
    return percentText(value);
  }

  function valueOf(name) {
    const text = controls[name].value.trim();
    if (!text) return undefined;
    if (rules[name].type === "array") return text.split(/\s*\n\s*/);
    if (rules[name].type === "string") return text;
    if (!inPercent(name)) return numberOrText(text);
    const share = shareIn(text, `advice.${name}`, rules[name].maximum);
    if (!Number.isFinite(share)) throw mistake(`advice.${name}`, rangeOf(name));
    return share;
  }

  const ownBounds = (name) => (name === TARGET ? { exclusiveMinimum: metric().target_above } : {});

  function isOutOfRange(name) {
    const [value, bounds] = [valueOf(name), { ...rules[name], ...ownBounds(name) }];
    const isLow = value < bounds.minimum || value <= bounds.exclusiveMinimum;
    return isLow || value > bounds.maximum || value >= bounds.exclusiveMaximum;
  }

  function rangeOf(name) {
    const own = ownBounds(name);
    const bounds = { ...rules[name], ...own };
    const ends = Object.keys(BOUNDS).filter((bound) => bound in bounds);
    const range = ends.map((bound) => `${BOUNDS[bound]} ${percent(bounds[bound])}`).join(" and ");
    const why = own.exclusiveMinimum ? ` It is the ${metric().title} to reach.` : "";
    return `Must be a number ${range}.${why}`;
  }

  function describeTarget() {
    const { title, help, higher_is_better, is_share } = metric();
    const aim = `The ${title} to ${higher_is_better ? "reach" : "stay under"}.`;
    const without = "With no target or budget, you learn where more money stops helping.";
    fill(fields[TARGET].querySelector(".label"), rules[TARGET].title, is_share && " (%)");
    fill(fields[TARGET].querySelector(".help"), `${aim} ${without}`);
    fill(fields.metric.querySelector(".help"), help);
  }

  /** Narrow the metrics to those that a job has measured. */
  function offer(measured) {
    const before = controls.metric.value;
    const chosen = [before, rules.metric.default, ...measured].find((n) => measured.includes(n));
    setOptions(controls.metric, metricOptions(measured), chosen);
    if (chosen !== before) controls[TARGET].value = "";
    describeTarget();
  }

  function metricOptions(among) {
    const offered = metrics.filter(({ name }) => among?.includes(name) ?? true);
    return offered.map(({ name, title }) => [name, capital(title)]);
  }

  function explain(error) {
    for (const problem of error instanceof ApiError ? error.errors : []) {
      const name = names.find((each) => [each, `advice.${each}`].includes(problem.field));
      if (name && inPercent(name) && isOutOfRange(name)) problem.message = rangeOf(name);
    }
  }

  setOptions(controls.metric, metricOptions(), request.metric ?? rules.metric.default);
  for (const name of names.filter((each) => each !== "metric")) {
    controls[name].value = textOf(name, request[name]);
    controls[name].placeholder = textOf(name, rules[name].default) || "Not set";
  }
  const texts = () => names.map((name) => [name, controls[name].value]);
  const atFirst = Object.fromEntries(texts());
  for (const name of names) controls[name].value = typed[name] ?? atFirst[name];
  for (const name of ONLY_WHEN_ASKED) fields[name].hidden = !controls[name].value;
  describeTarget();
  controls.metric.addEventListener("input", () => {
    controls[TARGET].value = ""; // a target means nothing in another metric
    describeTarget();
  });

  const grid = (some) =>
    h(
      ".fields",
      some.map((name) => fields[name]),
    );
  const folds = Object.entries(FOLDS).map(([group, title]) => {
    const own = names.slice(FIRST.length).filter((n) => (rules[n].group ?? "other") === group);
    const open = group === "clinical" && own.some((name) => controls[name].value);
    return Object.assign(fold(title, grid(own)), { open });
  });
  return {
    element: h(".stack", grid(FIRST), h("", folds)),
    read: () => Object.fromEntries(names.map((name) => [name, valueOf(name)])),
    typed: () => Object.fromEntries(texts().filter(([name, text]) => text !== atFirst[name])),
    offer,
    explain,
  };
}

function controlFor(name, rule) {
  if (name === "metric") return select([]);
  if (rule.enum)
    return select([["", "Not set"], ...rule.enum.map((each) => [each, capital(each)])]);
  if (rule.type === "array") return h("textarea", { rows: 2 });
  return input("", { "data-numbers": rule.type !== "string" });
}
