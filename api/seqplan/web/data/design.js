// A labelled dataset's cautions, and the choices that answer them: donors, batches and depth.

import { api, isAbort, whenTypingStops } from "../lib/api.js";
import { form, submitButton } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { clearErrors, remedyFor, reportingErrors, showErrors } from "../lib/errors.js";
import { field, input, select } from "../lib/fields.js";
import { card } from "../lib/layout.js";
import { address, linkControls, linkTo, queryOf } from "../lib/link.js";
import { notice } from "../lib/states.js";
import { titleOf } from "../lib/words.js";
import { classesOf, leftOut } from "./summary.js";

const HELP = {
  group: "If one person or animal gave several samples, they must be kept together.",
  batch: "If samples were prepared or sequenced in batches, those can mimic a real difference.",
  min_reads: "Optional. Leaves out libraries with fewer reads than this, such as 100K.",
};

export const CHOICES = Object.keys(HELP);

/** Those of a query's names that are choices of samples. */
export const choicesIn = (query) => Object.fromEntries(CHOICES.map((n) => [n, query.get(n)]));

/** `onKept` is told what the choices leave whenever that changes, and `onChoices` at the end. */
export async function designCard({ id, description }, { onKept, onChoices }) {
  const others = description.columns.filter(({ name }) => name !== description.label);
  const columns = others.map(({ name }) => [name, name]);
  const controls = {
    group: select([["none", "None"], ...columns], description.group),
    batch: select([["", "None"], ...columns]),
    min_reads: input("", { placeholder: "Keep them all" }),
  };
  linkControls(controls);
  const choices = () => Object.fromEntries(CHOICES.map((n) => [n, controls[n].value.trim()]));
  const askKept = () => api.get(`/datasets/${id}/samples`, choices());
  const [classes, cautions] = [h("strong"), h(".stack")];
  const dropped = h("", { "aria-live": "polite" });

  function show(kept) {
    fill(classes, classesOf(kept));
    fill(dropped, leftOut(kept));
    onKept(kept);
  }

  function showCautions() {
    const isOpen = ({ option, value }) => controls[option]?.value !== value;
    const shown = (each) =>
      notice("warning", each.message, isOpen(each) && remedyFor(element, each));
    fill(cautions, description.cautions.map(shown));
  }

  async function review(isLatest = () => true) {
    try {
      const kept = await askKept();
      if (!isLatest()) return;
      clearErrors(element);
      show(kept);
    } catch (error) {
      if (isAbort(error) || !isLatest()) return;
      showErrors(element, error);
      show(description);
    }
    showCautions();
  }

  async function proceed() {
    await askKept();
    onChoices(choices());
  }

  const toClasses = () => linkTo(address().path, queryOf({ change: "classes" }, address().query));
  const change = h("a", { href: toClasses() }, "Change");
  const element = form(
    () => reportingErrors(element, proceed),
    h("", classes, h("p.help", `From the column “${description.label}” · `, change)),
    cautions,
    CHOICES.map((name) => field(name, titleOf(name), controls[name], HELP[name])),
    dropped,
    h(".other-errors"),
    h(".row.end", submitButton("Continue")),
  );
  element.addEventListener("input", whenTypingStops(review));
  element.addEventListener("input", () => (change.href = toClasses()));
  await review();
  return card("What to compare", element);
}
