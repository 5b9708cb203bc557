// Refusals, shown where they can be mended.

import { button } from "./controls.js";
import { fill, h } from "./dom.js";
import { capital } from "./format.js";
import { notice } from "./states.js";
import { titleOf, worded } from "./words.js";

const CONTROL = "input, select, textarea";
const NO_COMMAS = "Write numbers without commas, as in 1500 or 2.5.";

/** A mistake that the page finds itself, shaped like one of the server's. */
export function mistake(path, message) {
  return Object.assign(new Error(message), { status: 422, errors: [{ field: path, message }] });
}

export const isRefusal = (error) => [413, 422, 429].includes(error.status);

export function clearErrors(root) {
  for (const element of root.querySelectorAll(".error-text, .other-errors")) fill(element);
  for (const element of root.querySelectorAll("[aria-invalid]")) element.ariaInvalid = null;
  for (const element of root.querySelectorAll(".suggested")) element.classList.remove("suggested");
}

/** Put each error beside its field, and the rest in `.other-errors`. */
export function showErrors(root, error) {
  clearErrors(root);
  const problems = error.errors?.length ? error.errors : [{ field: "", message: error.message }];
  for (const problem of problems) {
    const place = placeOf(root, problem.field, problem.block);
    const mending = problem.option && placeOf(root, problem.option);
    if (mending && mending !== place) unfold(mending).classList.add("suggested");
    const values = mending && mending === place ? answersTo(problem, place) : [problem.value];
    const remedy = [
      values.map((value) => remedyFor(root, { ...problem, value })),
      problem.otherRemedy,
    ];
    const message = mending ? problem.message : worded(problem);
    if (place) {
      markField(place, message, remedy);
    } else {
      const text = [problem.field, message].filter(Boolean).join(": ");
      root.querySelector(".other-errors").append(notice("error", text, remedy));
    }
  }
}

/** Bring the first error into view, with the keyboard's focus on its field. */
export function goToError(root) {
  const text = root.querySelector(":is(.error-text, .other-errors):not(:empty)");
  if (!text) return;
  unfold(text).closest("[data-path]")?.querySelector(CONTROL).focus({ preventScroll: true });
  text.scrollIntoView({ block: "center" });
}

/** Run a form's action, showing a refusal in the form and moving to it. */
export async function reportingErrors(root, action) {
  clearErrors(root);
  try {
    await action();
  } catch (error) {
    if (!isRefusal(error)) throw error;
    showErrors(root, error);
    goToError(root);
  }
}

/** For a problem or a caution: a button that sets its option in `root`, or else moves to it. */
export function remedyFor(root, { option, value: suggested }) {
  const value = Array.isArray(suggested) ? null : suggested; // several are ticked by hand
  const place = option && placeOf(root, option);
  if (!place) return null;
  const title = `“${place.querySelector(".label")?.textContent ?? titleOf(option)}”`;
  const control = place.querySelector(CONTROL);
  const isList = control.localName === "textarea";

  function apply() {
    unfold(place);
    if (value != null) {
      const values = isList ? [...control.value.split("\n"), value] : [value];
      control.value = [...new Set(values.filter(Boolean))].join("\n");
      control.dispatchEvent(new Event("input", { bubbles: true }));
    }
    control.focus();
  }

  const setting = isList ? `Add ${value} to ${title}` : `Set ${title} to ${value}`;
  return button(value == null ? `Go to ${title}` : setting, apply, "remedy");
}

/** Where a refusal is a question about a list's value, no answer is put before the others. */
function answersTo({ value }, place) {
  const listed = [...place.querySelectorAll("option")].map((option) => option.value);
  return value == null ? [] : listed.length ? listed.filter(Boolean) : [value];
}

/** A field is found by its dotted path, or by the last name in it. */
function placeOf(root, path, block) {
  const name = (each) => each.split(".").at(-1);
  const inBlock = (place) =>
    block == null || Number(place.closest("[data-block]")?.dataset.block ?? block) === block;
  const all = [...root.querySelectorAll("[data-path]")].filter(inBlock);
  const matches = ({ dataset }) => dataset.path === name(path) || name(dataset.path) === path;
  const exact = all.filter(({ dataset }) => dataset.path === path);
  const places = path ? (exact.length ? exact : all.filter(matches)) : [];
  // Two methods in one block may have a setting of the same name.
  const isEdited = (place) =>
    [...place.querySelectorAll("[type=text]")].some((box) => box.value !== box.defaultValue);
  return places.find(isEdited) ?? places[0];
}

function markField(place, message, remedy) {
  const control = place.querySelector(CONTROL);
  const sentence = /^[a-z]+ /.test(message) ? capital(message) : message; // not a file's name
  const hasComma = "numbers" in control.dataset && /\d,\d/.test(control.value);
  const parts = [sentence, hasComma && h("span.hint", NO_COMMAS), remedy];
  place.querySelector(".error-text").append(h("span.problem", parts));
  control.ariaInvalid = "true";
  unfold(place);
}

function unfold(element) {
  element.hidden = false;
  for (let part = element; part; part = part.parentElement) {
    if (part.localName === "details") part.open = true;
  }
  return element;
}
