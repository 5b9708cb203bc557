// Picking the label column and its two classes.

import { api } from "../lib/api.js";
import { fold, form, submitButton } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { reportingErrors } from "../lib/errors.js";
import { field, select, setOptions } from "../lib/fields.js";
import { counted } from "../lib/format.js";
import { card } from "../lib/layout.js";
import { keepInLink, linkControls } from "../lib/link.js";
import { notice } from "../lib/states.js";
import { sheetForm } from "./sheet.js";

const NO_CLASSES = "No column divides the samples into classes. Add a sample sheet that does.";

/** `onDataset` is given the dataset that has the chosen classes, or the added sheet. */
export async function classesCard(dataset, onDataset) {
  const choices = await api.get(`/datasets/${dataset.id}/classes`);
  const sheet = sheetForm(dataset, onDataset);
  return card(
    "What to compare",
    choices.columns.length
      ? [classesForm(dataset, choices, onDataset), fold("Add a sample sheet", sheet)]
      : [notice("warning", NO_CLASSES), sheet],
  );
}

function classesForm({ id, description }, { label: likely, columns }, onDataset) {
  const label = select(
    columns.map(({ name }) => [name, name]),
    likely,
  );
  const [positive, other] = [select([]), select([])];
  const column = () => columns[label.selectedIndex];

  function listClasses() {
    const options = column().classes.map(({ name, samples, enough }) => {
      const size = `${counted(samples, "sample")}${enough ? "" : ", too few"}`;
      return [name, `${name} (${size})`, !enough];
    });
    setOptions(positive, options, column().positive);
    setOptions(other, options, column().other);
  }

  /** Choosing the class that the other list holds moves that list on. */
  function keepApart(changed, rest) {
    const usual = [column().other, column().positive];
    if (rest.value === changed.value) rest.value = usual.find((name) => name !== changed.value);
    keepInLink({ positive: positive.value, other: other.value });
  }

  async function relabel() {
    const classes = [other.value, positive.value];
    const isPresent =
      label.value === description.label &&
      positive.value === description.positive &&
      Object.hasOwn(description.classes, other.value);
    const choice = { label: label.value, classes, positive: positive.value };
    onDataset(isPresent ? { id } : await api.post(`/datasets/${id}/relabel?reuse=true`, choice));
  }

  linkControls({ label });
  listClasses();
  linkControls({ positive, other });
  label.addEventListener("change", () => {
    listClasses();
    keepInLink({ positive: null, other: null });
  });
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
  return element;
}
