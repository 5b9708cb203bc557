// The ways to read a file, for when it could mean two things.

import { fold } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { field, input, select } from "../lib/fields.js";
import { titleOf } from "../lib/words.js";

const choice = (...values) =>
  select([["", "Work it out"], ...values.map((value) => [value, value])]);

export function readingOptions() {
  const options = {
    samples_in: [choice("columns", "rows"), "Whether the table has a column or a row for each."],
    decimal: [choice("point", "comma"), "For tables in which 1,234 could mean two things."],
    strand: [choice("unstranded", "forward", "reverse"), "Which column of STAR’s counts to take."],
    sample_column: [input(""), "The heading in your sheet. Usually it is found by matching."],
    ignore: [h("textarea", { rows: 2 }), "One a line. Also for columns that are not counts."],
  };
  const fields = Object.entries(options).map(([name, [control, help]]) =>
    field(name, titleOf(name), control, help),
  );
  const element = fold("Reading options", h(".fields", fields));

  /** The options that are set, as pairs of name and value. */
  function values() {
    return Object.entries(options)
      .flatMap(([name, [control]]) => control.value.split("\n").map((line) => [name, line.trim()]))
      .filter(([, value]) => value);
  }

  /** Show the options that a refusal names. */
  function pointOut(message) {
    for (const place of fields) {
      const isNamed = message.includes(`--${place.dataset.path.replace("_", "-")}`);
      place.classList.toggle("suggested", isNamed);
      element.open ||= isNamed;
    }
  }

  return { element, values, pointOut };
}
