// The lists above the charts. What is chosen is kept in the link, and the server says what it means.

import { button } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { field, select } from "../lib/fields.js";
import { address, keepInLink } from "../lib/link.js";
import { filledFrom } from "./parts.js";

export function filterLists(onChange) {
  const element = h(".filters", { role: "group", "aria-label": "Filters" });
  const reset = button("As in the answer", forget, "quiet");
  let names = [];

  function forget() {
    keepInLink(Object.fromEntries(names.map((name) => [name, null])));
    element.querySelector("select").focus();
    return onChange();
  }

  function list({ name, title, options }) {
    const control = select(options, null, () => {
      keepInLink({ [name]: control.value });
      onChange();
    });
    return field("", title, control);
  }

  const offer = filledFrom(element, (filters) => filters.length > 0 && [filters.map(list), reset]);

  function show(filters) {
    offer(filters.map(({ chosen, ...rest }) => rest));
    element.querySelectorAll("select").forEach((control, n) => {
      if (control.value !== filters[n].chosen) control.value = filters[n].chosen;
    });
    names = filters.map(({ name }) => name);
    reset.hidden = !names.some((name) => address().query.has(name));
  }

  return { element, show };
}
