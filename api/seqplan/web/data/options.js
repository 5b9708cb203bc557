// The ways to read a file, for when it could mean two things.

import { fold } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { field, input, select } from "../lib/fields.js";
import { linkControls } from "../lib/link.js";
import { titleOf } from "../lib/words.js";

const choice = (...values) =>
  select([["", "Work it out"], ...values.map((value) => [value, value])]);

/** `names` narrows them to some. */
export function readingOptions(names) {
  const all = {
    samples_in: [choice("columns", "rows"), "Whether the table has a column or a row for each."],
    decimal: [choice("point", "comma"), "For tables in which 1,234 could mean two things."],
    strand: [choice("unstranded", "forward", "reverse"), "Which column of STAR’s counts to take."],
    sample_column: [input(""), "The heading in your sheet. Usually it is found by matching."],
    ignore: [h("textarea", { rows: 2 }), "One a line. Also for columns that are not counts."],
    classes: [h("textarea", { rows: 2 }), "One a line, to keep only some of a bare list of labels."],
  };
  const options = (names ?? Object.keys(all)).map((name) => [name, ...all[name]]);
  const fields = options.map(([name, control, help]) => field(name, titleOf(name), control, help));
  linkControls(Object.fromEntries(options));
  const element = fold("Reading options", h(".fields", fields));

  /** The options that are set, as pairs of name and value. */
  function values() {
    return options
      .flatMap(([name, control]) => control.value.split("\n").map((line) => [name, line.trim()]))
      .filter(([, value]) => value);
  }

  element.open = values().length > 0;
  return { element, values };
}
