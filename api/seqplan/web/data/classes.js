// Picking the label column and its classes.

import { api } from "../lib/api.js";
import { fold, form, submitButton } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { mistake, reportingErrors } from "../lib/errors.js";
import { chips, field, select, setOptions } from "../lib/fields.js";
import { counted } from "../lib/format.js";
import { card } from "../lib/layout.js";
import { address, keepInLink, linkControls } from "../lib/link.js";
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
  const [boxes, positive] = [chips([]), select([])];
  const help = "The one you want to detect, such as a disease.";
  const positiveField = field("positive", "Positive class", positive, help);
  const column = () => columns[label.selectedIndex];
  let ticked;

  function listClasses(chosen) {
    const options = column().classes.map(({ name, samples, enough }) => {
      const size = `${counted(samples, "sample")}${enough ? "" : ", too few"}`;
      return { name, title: `${name} (${size})`, disabled: !enough };
    });
    ticked = new Set(chosen.length ? chosen : column().chosen);
    fill(boxes, [...chips(options, [...ticked], tick).children]);
    listPositives();
  }

  function tick(name, isTicked) {
    ticked[isTicked ? "add" : "delete"](name);
    listPositives();
    keepInLink({ classes: classes(), positive: null });
  }

  /** In the server's order, which has the reference first. */
  const classes = () => column().classes.flatMap(({ name }) => (ticked.has(name) ? [name] : []));

  function listPositives() {
    const names = classes();
    const isAsOffered = names.every((name) => column().chosen.includes(name));
    const options = names.map((name) => [name, name]);
    setOptions(positive, options, (isAsOffered && column().positive) || names.at(-1));
    positiveField.hidden = names.length !== 2;
  }

  async function relabel() {
    if (classes().length < 2) throw mistake("classes", "Tick at least two classes.");
    const choice = {
      label: label.value,
      classes: classes(),
      positive: positiveField.hidden ? null : positive.value,
    };
    const isPresent =
      choice.label === description.label &&
      choice.positive === description.positive &&
      !ticked.symmetricDifference(new Set(Object.keys(description.classes))).size;
    onDataset(isPresent ? { id } : await api.post(`/datasets/${id}/relabel?reuse=true`, choice));
  }

  linkControls({ label });
  listClasses(address().query.getAll("classes"));
  linkControls({ positive });
  label.addEventListener("change", () => {
    listClasses([]);
    keepInLink({ classes: null, positive: null });
  });
  const element = form(
    () => reportingErrors(element, relabel),
    field("label", "Label column", label, "The column that holds each sample’s class."),
    field("classes", "Classes to compare", boxes, "Samples of any other class are left out."),
    positiveField,
    h(".other-errors"),
    h(".row.end", submitButton("Use these classes")),
  );
  return element;
}
