// Labelled inputs, with their help and their errors beside them.

import { fill, h, newId } from "./dom.js";
import { capital } from "./format.js";
import { notice } from "./states.js";
import { inPageWords } from "./words.js";

/** `path` is the API's name for the field, by which its errors find it. */
export function field(path, title, control, help) {
  const id = (control.id = newId());
  const [helpId, errorId] = [`${id}-help`, `${id}-error`];
  const isGroup = control.role === "group";
  control.setAttribute("aria-describedby", `${errorId} ${helpId}`);
  if (isGroup) control.setAttribute("aria-labelledby", `${id}-label`);
  return h(
    isGroup ? ".field.wide" : ".field",
    { "data-path": path },
    isGroup ? h("span.label", { id: `${id}-label` }, title) : h("label.label", { for: id }, title),
    control,
    h("p.error-text", { id: errorId, "aria-live": "polite" }),
    h("p.help", { id: helpId }, withCode(help ?? "")),
  );
}

export function input(value, attributes = {}) {
  const usual = { type: "text", autocomplete: "off", spellcheck: "false" };
  return h("input", { ...usual, value, ...attributes });
}

/** `options` are pairs of value and text. */
export function select(options, chosen, onchange) {
  return setOptions(h("select", { onchange }), options, chosen);
}

export function setOptions(element, options, chosen) {
  const option = ([value, text]) => h("option", { value, selected: value === chosen }, text);
  return fill(element, options.map(option));
}

/** Checkboxes for `{name, title, help}`. `onToggle` gets the name and whether it is ticked. */
export function chips(options, chosen, onToggle) {
  const chip = ({ name, title, help }) => {
    const onchange = (event) => onToggle(name, event.target.checked);
    const box = h("input", { type: "checkbox", checked: chosen.includes(name), onchange });
    return h("label.chip", { title: help }, box, title ?? name);
  };
  return h(".chips", { role: "group" }, options.map(chip));
}

/** A mistake that the page finds itself, shaped like one of the server's. */
export function mistake(path, message) {
  return Object.assign(new Error(message), { status: 422, errors: [{ field: path, message }] });
}

export function clearErrors(root) {
  for (const element of root.querySelectorAll(".error-text, .other-errors")) fill(element);
  for (const element of root.querySelectorAll("[aria-invalid]")) element.ariaInvalid = null;
}

/** Put each error beside its field, and the rest in `.other-errors`. Return the first control. */
export function showErrors(root, error) {
  clearErrors(root);
  const problems = error.errors?.length ? error.errors : [{ field: "", message: error.message }];
  const controls = problems.map(({ field: path, message }) => {
    const place = placeOf(root, path);
    if (place) return markField(place, message);
    const text = path ? `${path}: ${message}` : message;
    root.querySelector(".other-errors").append(notice("error", text));
    return null;
  });
  return controls.find(Boolean);
}

/** Run a form's action, showing a refusal in the form and moving to the field at fault. */
export async function reportingErrors(root, action) {
  clearErrors(root);
  try {
    await action();
  } catch (error) {
    if (![413, 422, 429].includes(error.status)) throw error;
    showErrors(root, error)?.focus();
  }
}

/** Where several fields share a path, the one that was edited is the likely culprit. */
function placeOf(root, path) {
  const places = [...root.querySelectorAll(`[data-path="${CSS.escape(path)}"]`)];
  const inUse = (place) => place.contains(document.activeElement);
  const isEdited = (place) =>
    [...place.querySelectorAll("[type=text]")].some((box) => box.value !== box.defaultValue);
  return places.find(inUse) ?? places.find(isEdited) ?? places[0];
}

function markField(place, message) {
  const control = place.querySelector("input, select, textarea");
  const sentence = /^[a-z]+ /.test(message) ? capital(message) : message; // not a file's name
  place.querySelector(".error-text").append(`${inPageWords(sentence)} `);
  control.ariaInvalid = "true";
  for (let part = place; part; part = part.parentElement) {
    if (part.localName === "details") part.open = true;
  }
  return control;
}

const withCode = (text) => text.split("`").map((piece, n) => (n % 2 ? h("code", piece) : piece));
