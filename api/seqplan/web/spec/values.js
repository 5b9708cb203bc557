// Between a spec's values and what is typed in a box.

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

/** A spec may be written in any letter case; the form knows its names in lower case. */
export function withLowerCaseFields(value) {
  if (Array.isArray(value)) return value.map(withLowerCaseFields);
  if (value?.constructor !== Object) return value;
  const lowered = ([name, inner]) => [name.trim().toLowerCase(), withLowerCaseFields(inner)];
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
