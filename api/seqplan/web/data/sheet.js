// Adding a sample sheet to counts that are already stored.

import { api } from "../lib/api.js";
import { form, submitButton } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { mistake, reportingErrors } from "../lib/errors.js";
import { picker } from "./chooser.js";
import { readingOptions } from "./options.js";
import { Selection } from "./selection.js";

/** `onDataset` is given the dataset that has the sheet. */
export function sheetForm({ id }, onDataset) {
  const files = new Selection();
  const options = readingOptions(["sample_column", "ignore", "classes"]);
  const name = h("span.muted");

  function choose(given) {
    files.add("sheet", given);
    fill(name, given[0].path);
  }

  async function send() {
    if (!files.sheet.length) throw mistake("sheet", "Choose the sheet first.");
    const body = await files.asForm();
    for (const pair of options.values()) body.append(...pair);
    onDataset(await api.upload(`/datasets/${id}/sheet`, body));
  }

  const element = form(
    () => reportingErrors(element, send),
    h(
      ".field",
      { "data-path": "sheet" },
      h(".row", picker("Choose the sheet", choose), name),
      h("p.error-text", { role: "alert" }),
      h("p.help", "A row for each sample, with its class. Your counts need not be sent again."),
    ),
    options.element,
    h(".other-errors"),
    h(".row.end", submitButton("Read the sheet")),
  );
  return element;
}
