// A study's edits in its link: the sections that differ from the start, typed prices, or YAML.

import { fromJson, toJson } from "../lib/json.js";
import { keepInLink } from "../lib/link.js";

const textOf = (object) => (Object.keys(object).length ? toJson(object) : null);

function objectIn(text) {
  try {
    return { ...fromJson(text) };
  } catch {
    return {}; // a link that was cut short
  }
}

/** `start` with the edits of a query. */
export function editsIn(query, start) {
  const sections = Object.entries({ ...fromJson(toJson(start)), ...objectIn(query.get("edits")) });
  return {
    spec: Object.fromEntries(sections.filter(([, value]) => value != null)),
    prices: objectIn(query.get("prices")),
    yaml: query.get("yaml"),
  };
}

export function keepEdits(start, { spec = start, prices = {}, yaml = null }) {
  const differs = (name) => toJson(spec[name]) !== toJson(start[name]);
  const names = Object.keys({ ...start, ...spec }).filter(differs);
  const edits = Object.fromEntries(names.map((name) => [name, spec[name] ?? null]));
  keepInLink({ edits: textOf(edits), prices: textOf(prices), yaml });
}

/** The edits of a query that still hold. Those of the data were made for the earlier samples. */
export function editsFor(query, sameSamples) {
  const edits = objectIn(query.get("edits"));
  if (!sameSamples) delete edits.data;
  const yaml = sameSamples ? query.get("yaml") : null;
  return { edits: textOf(edits), prices: query.get("prices"), yaml };
}
