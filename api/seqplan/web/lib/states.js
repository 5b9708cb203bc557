// What stands in for content that is loading, absent or out of reach.

import { button } from "./controls.js";
import { h } from "./dom.js";

export function loading(text = "Loading…") {
  return h("p.loading", { role: "status" }, h("span.spinner"), text);
}

export function empty(title, text, heading = "h2") {
  const start = h("a.button", { href: "#/" }, "Start a study");
  return h(".card.blank", h(heading, title), h("p.muted", text), start);
}

export function failed(error, retry, heading = "h2") {
  if (error.status === 404) {
    return empty("Not found", "It may have been deleted, or not be shared with you.", heading);
  }
  return h(
    ".card.blank",
    { role: "alert" },
    h(heading, "This could not be loaded"),
    h("p.muted", error.message),
    button("Try again", retry),
  );
}

/** `kind` is info, warning or error. */
export function notice(kind, ...content) {
  return h(`p.notice.${kind}`, { role: kind === "error" && "alert" }, content);
}
