// A labelled dataset's warnings, and the choices that answer them: donors, batches and depth.

import { api } from "../lib/api.js";
import { form, submitButton } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { field, input, reportingErrors, select } from "../lib/fields.js";
import { card } from "../lib/layout.js";
import { notice } from "../lib/states.js";
import { titleOf } from "../lib/words.js";
import { classesOf } from "./summary.js";

const HELP = {
  group: "If one person or animal gave several samples, they must be kept together.",
  batch: "If samples were prepared or sequenced in batches, those can mimic a real difference.",
  min_reads: "Optional. Leaves out libraries with fewer reads than this, such as 100K.",
};

export function designForm(purpose, dataset, query) {
  const { description, id } = dataset;
  const others = description.columns.filter(({ name }) => name !== description.label);
  const columns = [["", "None"], ...others.map(({ name }) => [name, name])];
  const group = query.get("group") ?? description.suggested_group ?? "none";
  const controls = {
    group: select([["none", "None"], ...columns.slice(1)], group),
    batch: select(columns, query.get("batch")),
    min_reads: input(query.get("min_reads")),
  };

  async function proceed() {
    const values = Object.entries(controls).map(([name, control]) => [name, control.value]);
    const choices = new URLSearchParams(values.filter(([, value]) => value.trim()));
    await checkChoices(id, purpose, choices);
    location.hash = `#/${purpose}/${id}/study?${choices}`;
  }

  const change = h("a", { href: `#/${purpose}/${id}?classes` }, "Change");
  const element = form(
    () => reportingErrors(element, proceed),
    h(
      "",
      h("strong", classesOf(dataset)),
      h("p.help", `From the column “${description.label}” · `, change),
    ),
    description.warnings.map((warning) => notice("warning", warning)),
    Object.entries(controls).map(([name, box]) => field(name, titleOf(name), box, HELP[name])),
    h(".other-errors"),
    h(".row.end", submitButton("Continue")),
  );
  return card("What to compare", element);
}

/** Have the server try the choices now, while their fields are on show. */
async function checkChoices(id, purpose, choices) {
  const kind = purpose === "plan" ? "plan" : "evaluate";
  try {
    const { spec } = await api.get(`/datasets/${id}/specs/${kind}?${choices}`);
    await api.ask("/specs", spec);
  } catch (error) {
    for (const problem of error.errors ?? []) problem.field = problem.field.replace(/^data\./, "");
    throw error;
  }
}
