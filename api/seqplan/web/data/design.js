// A labelled dataset's cautions, and the choices that answer them: donors, batches and depth.

import { api, isAbort, whenTypingStops } from "../lib/api.js";
import { form, submitButton } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { clearErrors, remedyFor, reportingErrors, showErrors } from "../lib/errors.js";
import { chips, field, input, select } from "../lib/fields.js";
import { card } from "../lib/layout.js";
import { address, keepInLink, linkControls, linkTo, queryOf } from "../lib/link.js";
import { notice } from "../lib/states.js";
import { titleOf } from "../lib/words.js";
import { classesOf, leftOut } from "./summary.js";

const HELP = {
  group: "If one person or animal gave several samples, they must be kept together.",
  batch: "If samples were prepared or sequenced in batches, those can mimic a real difference.",
  min_reads: "Optional. Leaves out libraries with fewer reads than this, such as 100K.",
};

const COVARIATES_HELP =
  "Optional. Shows what the genes add to columns such as age or sex, and the error by subgroup.";

const SAMPLE_CHOICES = Object.keys(HELP);

export const CHOICES = [...SAMPLE_CHOICES, "covariates"];

/** Those of a query's names that are choices made here. */
export const choicesIn = (query) => ({
  ...Object.fromEntries(SAMPLE_CHOICES.map((name) => [name, query.get(name)])),
  covariates: query.has("covariates") ? query.getAll("covariates") : null,
});

/** `onKept` is told what the choices leave whenever that changes, and `onChoices` at the end. */
export async function designCard({ id, description }, { onKept, onChoices, takesCovariates }) {
  const others = description.columns.filter(({ name }) => name !== description.label);
  const columns = others.map(({ name }) => [name, name]);
  const controls = {
    group: select([["none", "None"], ...columns], description.group),
    batch: select([["", "None"], ...columns]),
    min_reads: input("", { placeholder: "Keep them all" }),
  };
  linkControls(controls);
  const choices = () => Object.fromEntries(SAMPLE_CHOICES.map((n) => [n, controls[n].value.trim()]));
  const covariates = new Set(address().query.getAll("covariates"));
  const covariateChips = chips(others, [...covariates], (name, isTicked) => {
    covariates[isTicked ? "add" : "delete"](name);
    keepInLink({ covariates: [...covariates] });
  });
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
    const chosen = { ...choices(), covariates: [...covariates] };
    await (covariates.size ? api.get(`/datasets/${id}/specs/evaluate`, chosen) : askKept());
    onChoices(chosen);
  }

  const toClasses = () => linkTo(address().path, queryOf({ change: "classes" }, address().query));
  const change = h("a", { href: toClasses() }, "Change");
  const element = form(
    () => reportingErrors(element, proceed),
    h("", classes, h("p.help", `From the column “${description.label}” · `, change)),
    cautions,
    SAMPLE_CHOICES.map((name) => field(name, titleOf(name), controls[name], HELP[name])),
    dropped,
    takesCovariates && others.length > 0 &&
      field("covariates", "Covariates", covariateChips, COVARIATES_HELP),
    h(".other-errors"),
    h(".row.end", submitButton("Continue")),
  );
  element.addEventListener("input", whenTypingStops(review));
  element.addEventListener("input", () => (change.href = toClasses()));
  await review();
  return card("What to compare", element);
}
