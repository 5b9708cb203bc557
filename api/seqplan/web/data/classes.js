// Picking the label column and its two classes.

import { api } from "../lib/api.js";
import { form, submitButton } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { field, reportingErrors, select, setOptions } from "../lib/fields.js";
import { counted } from "../lib/format.js";
import { card } from "../lib/layout.js";
import { notice } from "../lib/states.js";

const LABEL = /condition|class|group|label|status|treat|disease|diagnos|phenotype|outcome/i;
const CONTROL = /^(normal|control|ctrl|healthy|wt|wild|mock|vehicle|benign|untreated|non|no$|0$)/i;

const valuesOf = (column) => Object.keys(column.values).filter((value) => value.trim());

export function classesForm(purpose, dataset) {
  const { description } = dataset;
  const columns = description.columns.filter(
    (column) => valuesOf(column).length > 1 && column.distinct < description.samples,
  );
  if (!columns.length) return noClasses(purpose);

  const names = columns.map(({ name }) => name);
  const likely = description.label ?? names.find((name) => LABEL.test(name));
  const label = select(
    names.map((name) => [name, name]),
    likely,
    listClasses,
  );
  const [positive, other] = [select([]), select([])];

  function listClasses() {
    const column = columns[label.selectedIndex];
    const values = valuesOf(column).sort((a, b) => CONTROL.test(b) - CONTROL.test(a));
    const options = values.map((v) => [v, `${v} (${counted(column.values[v], "sample")})`]);
    const chosen = column.name === description.label ? description.positive : values[1];
    setOptions(positive, options, chosen);
    setOptions(
      other,
      options,
      values.find((value) => value !== chosen),
    );
  }

  /** Choosing the class that the other list holds swaps the two. */
  function keepApart(changed, rest) {
    if (rest.value === changed.value) rest.selectedIndex = changed.selectedIndex ? 0 : 1;
  }

  async function relabel() {
    const classes = [other.value, positive.value];
    const choice = { label: label.value, classes, positive: positive.value };
    const labelled = await api.post(`/datasets/${dataset.id}/relabel`, choice);
    // No job can have used an unlabelled dataset. It is worth keeping only for its other samples.
    if (!dataset.labelled && labelled.description.samples === description.samples) {
      await api.delete(`/datasets/${dataset.id}`);
    }
    location.replace(`#/${purpose}/${labelled.id}`);
  }

  listClasses();
  positive.addEventListener("change", () => keepApart(positive, other));
  other.addEventListener("change", () => keepApart(other, positive));
  const element = form(
    () => reportingErrors(element, relabel),
    field("label", "Label column", label, "The column that holds each sample’s class."),
    field("positive", "Positive class", positive, "The one you want to detect, such as a disease."),
    field("classes", "Compared with", other, "Samples of any other class are left out."),
    h(".other-errors"),
    h(".row.end", submitButton("Use these classes")),
  );
  return card("What to compare", element);
}

function noClasses(purpose) {
  return card(
    "What to compare",
    notice("warning", "No column divides the samples into classes. Add a sample sheet that does."),
    h(".row.end", h("a.button.primary", { href: `#/${purpose}` }, "Choose the files again")),
  );
}
