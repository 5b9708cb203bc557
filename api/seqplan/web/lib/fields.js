// Labelled inputs, with their help and their errors beside them.

import { fill, h, newId } from "./dom.js";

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

/** `options` are pairs of value and text, and a third part that is true disables one. */
export function select(options, chosen, onchange) {
  return setOptions(h("select", { onchange }), options, chosen);
}

export function setOptions(element, options, chosen) {
  const option = ([value, text, disabled]) =>
    h("option", { value, disabled, selected: value === chosen }, text);
  return fill(element, options.map(option));
}

/** Checkboxes for `{name, title, help, disabled}`. `onToggle` gets the name and if it is ticked. */
export function chips(options, chosen, onToggle) {
  const chip = ({ name, title, help, disabled }) => {
    const oninput = (event) => onToggle(name, event.target.checked);
    const checked = chosen.includes(name);
    const box = h("input", { type: "checkbox", checked, disabled, oninput });
    return h("label.chip", { title: help }, box, title ?? name);
  };
  return h(".chips", { role: "group" }, options.map(chip));
}

const withCode = (text) => text.split("`").map((piece, n) => (n % 2 ? h("code", piece) : piece));
