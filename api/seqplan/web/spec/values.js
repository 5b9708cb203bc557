// Between a spec's values and what is typed in a box.

import { fromJson } from "../lib/json.js";

const NUMBER = /^[-+]?(\d{1,15}(\.\d*)?|\.\d+)(e[-+]?\d{1,2})?$/i;
// Not within "1,500" or "20 000", which could mean several things, nor "25 M" or "20 to 30M".
const BETWEEN_VALUES = /;|,(?!\d)|(?<!\d),|(?<![-–\s]|\bto)\s+(?=[1-9.]|0(?!\d))/;

export const asList = (value) => (value == null ? [] : [value].flat());

export const asText = (value) => asList(value).join(", ");

/** What is not a number stays text, for the server to judge. */
export const numberOrText = (word) => (NUMBER.test(word) ? Number(word) : word);

/** Read "20, 40" or "20 40" as a list, and nothing as undefined. */
export function fromText(text) {
  const words = text.split(BETWEEN_VALUES).map((word) => word.trim());
  const values = words.filter(Boolean).map(numberOrText);
  return values.length > 1 ? values : values[0];
}

/** Names as pasted from a column, a row or a sentence. Only a lone line is split at its spaces. */
export function namesIn(text) {
  const between = /[\n\t,;]/.test(text.trim()) ? /[\n\t,;]/ : " ";
  const names = text
    .split(between)
    .map((name) => name.trim())
    .filter(Boolean);
  return names.length ? names : undefined;
}

/** What is not JSON stays text, for the server to refuse. */
export function mappingIn(text) {
  try {
    return fromJson(text, true);
  } catch {
    return text.trim() || undefined;
  }
}

/**
 * A spec may be written in any letter case; the form knows its names in lower case. Those are of
 * three depths: sections, their fields, and a method's. Deeper ones are another library's.
 */
export function withLowerCaseFields(value, depths = 3) {
  if (!depths) return value;
  if (Array.isArray(value)) return value.map((each) => withLowerCaseFields(each, depths));
  if (value?.constructor !== Object) return value;
  const lowered = ([name, inner]) => [
    name.trim().toLowerCase(),
    withLowerCaseFields(inner, depths - 1),
  ];
  return Object.fromEntries(Object.entries(value).map(lowered));
}

/** The name of a choice, or of a part that is written with its settings. */
export const nameOf = (value) =>
  String(value.name ?? value)
    .trim()
    .toLowerCase();

/** What the schema says of the models of a data block. */
export const modelsIn = (block, { models }) =>
  models.filter(({ name }) => asList(block.model).map(nameOf).includes(name));
