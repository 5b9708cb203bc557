// An input for any field of the schema. Each writes straight into its part of the spec.

import { fold } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { chips, field, input } from "../lib/fields.js";
import { toJson } from "../lib/json.js";
import { titleOf } from "../lib/words.js";
import { asList, asText, fromText, mappingIn, nameOf, namesIn } from "./values.js";

const CONTROLS = { choice: choices, names: namesBox, mapping: mappingBox };

/** `place` is the dotted path of `target` within the spec, such as "data". */
export function inputFor(about, target, place) {
  const path = [place, about.name].filter(Boolean).join(".");
  const control = (CONTROLS[about.type] ?? textBox)(about, target, place);
  return field(path, titleOf(about.name), control, about.help);
}

/** Checkboxes for a step of the pipeline, and the settings of those that are ticked. */
export function partInput(about, parts, block) {
  const path = `analysis.${about.name}`;
  const written = asList(block[about.name] ?? about.default);
  let entries = written.map((entry) => (entry.name ? entry : { name: entry }));
  const settings = h(".stack");
  const details = fold("Details and settings", settings);

  function save() {
    block[about.name] = entries.map((entry) =>
      Object.values(entry).filter((value) => value !== undefined).length > 1 ? entry : entry.name,
    );
  }

  function toggle(name, ticked) {
    entries = ticked ? [...entries, { name }] : entries.filter((entry) => nameOf(entry) !== name);
    showSettings();
    const { fields } = parts.find((part) => part.name === name);
    details.open ||= ticked && fields.length > 0;
  }

  function showSettings() {
    const settingsOf = (entry) => {
      const part = parts.find(({ name }) => name === nameOf(entry));
      const inputs = part.fields.map((setting) => inputFor(setting, entry, path));
      return h(".stack", h("p", h("strong", part.title), ". ", part.help), h(".fields", inputs));
    };
    fill(settings, entries.map(settingsOf));
  }

  showSettings();
  return h(
    ".wide",
    { oninput: save },
    field(path, titleOf(about.name), chips(parts, entries.map(nameOf), toggle), about.help),
    details,
  );
}

/** Checkboxes for a list, which keeps its order: the first metric is the one reported. */
export function listInput(options, target, name, usual) {
  const spelled = (value) => options.find((option) => nameOf(option) === nameOf(value))?.name;
  let chosen = asList(target[name] ?? usual)
    .map(spelled)
    .filter(Boolean);
  return chips(options, chosen, (value, ticked) => {
    chosen = ticked ? [...chosen, value] : chosen.filter((other) => other !== value);
    target[name] = chosen.length === 1 ? chosen[0] : chosen;
    if (!chosen.length && usual == null) target[name] = undefined;
  });
}

function choices(about, target) {
  return listInput(
    about.choices.map((name) => ({ name })),
    target,
    about.name,
    about.default,
  );
}

function namesBox({ name }, target) {
  const oninput = (event) => (target[name] = namesIn(event.target.value));
  const attributes = { rows: 4, spellcheck: "false", placeholder: "Paste them here", oninput };
  return h("textarea", attributes, asList(target[name]).join("\n"));
}

function mappingBox({ name }, target) {
  const oninput = (event) => (target[name] = mappingIn(event.target.value));
  const value = target[name];
  const text = typeof value === "object" ? toJson(value) : value;
  return input(text, { oninput, class: "code", placeholder: 'In JSON, as {"name": value}' });
}

function textBox(about, target, place) {
  const read = about.type === "text" ? (text) => text || undefined : fromText;
  const oninput = (event) => (target[about.name] = read(event.target.value));
  const own = asText(about.default) || "Not set";
  // A model's defaults overrule a field's own, except for its own fields and a method's settings.
  const mayBeOverruled = place !== "data" && !place.includes(".") && about.name !== "seed";
  return input(asText(target[about.name]), {
    oninput,
    [mayBeOverruled ? "data-resolved" : "placeholder"]: own,
    "data-numbers": about.type !== "text",
  });
}
