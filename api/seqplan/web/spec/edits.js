// A study's edits in its link: the sections that differ from the start, typed prices, or YAML.

import { keepInLink } from "../lib/link.js";

const asJson = (object) => (Object.keys(object).length ? JSON.stringify(object) : null);

function fromJson(text) {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {}; // a link that was cut short
  }
}

/** `start` with the edits of a query. */
export function editsIn(query, start) {
  const sections = Object.entries({ ...structuredClone(start), ...fromJson(query.get("edits")) });
  return {
    spec: Object.fromEntries(sections.filter(([, value]) => value != null)),
    prices: fromJson(query.get("prices")),
    yaml: query.get("yaml"),
    any: ["edits", "prices", "yaml"].some((name) => query.has(name)),
  };
}

export function keepEdits(start, { spec = start, prices = {}, yaml = null }) {
  const differs = (name) => JSON.stringify(spec[name]) !== JSON.stringify(start[name]);
  const names = Object.keys({ ...start, ...spec }).filter(differs);
  const edits = Object.fromEntries(names.map((name) => [name, spec[name] ?? null]));
  keepInLink({ edits: asJson(edits), prices: asJson(prices), yaml });
}

/** The edits of a query that still hold. Those of the data were made for the earlier samples. */
export function editsFor(query, sameSamples) {
  const edits = fromJson(query.get("edits"));
  if (!sameSamples) delete edits.data;
  const yaml = sameSamples ? query.get("yaml") : null;
  return { edits: asJson(edits), prices: query.get("prices"), yaml };
}
