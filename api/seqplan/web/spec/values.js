// Between a spec's values and what is typed in a box.

const NUMBER = /^[-+]?(\d{1,15}(\.\d*)?|\.\d+)(e[-+]?\d{1,2})?$/i;

export const asList = (value) => (value == null ? [] : [value].flat());

export const asText = (value) => asList(value).join(", ");

/**
 * Read "20, 40" as a list, and nothing as undefined. What is not a number stays text for the server
 * to judge. So does "1,500": a comma between digits could mean three different things.
 */
export function fromText(text) {
  const words = text.split(/;|,(?!\d)|(?<!\d),/).map((word) => word.trim());
  const values = words.filter(Boolean).map((word) => (NUMBER.test(word) ? Number(word) : word));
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

export const modelsOf = (spec) =>
  asList(spec.data).flatMap((block) => asList(block.model).map(nameOf));
