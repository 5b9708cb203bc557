// Pieces that several pages share.

import { h } from "./dom.js";
import { COPY, PURPOSES, STATES } from "./words.js";

const STEPS = ["Your files", "Your classes", "Your study"];

export function heading(title, lead) {
  return h("header.heading", h("h1", title), lead && h("p.lead", lead));
}

export function stepHeading(way, current, lead) {
  const step = (title, n) => h("li", { "aria-current": n === current && "step" }, title);
  return [heading(PURPOSES[way] ?? COPY, lead), h("ol.steps", STEPS.map(step))];
}

export const card = (title, ...content) => h("section.card", h("h2", title), content);

export const badge = (state) => h(`span.badge.${state}`, STATES[state]);

export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** Large figures, from pairs of name and value. */
export function facts(pairs) {
  const fact = ([name, value]) => h("", h("dt", name), h("dd", value));
  return h("dl.facts", pairs.filter(Boolean).map(fact));
}

export const bullets = (items) =>
  h(
    "ul.bullets",
    items.map((item) => h("li", item)),
  );

/** A table whose first column names its rows. On a phone it scrolls sideways. */
export function table(label, titles, rows) {
  const row = ([name, ...cells]) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      cells.map((cell) => h("td", cell)),
    );
  const head = h(
    "tr",
    titles.map((title) => h("th", { scope: "col" }, title)),
  );
  return h(
    ".scroller",
    { role: "group", "aria-label": label, tabindex: 0 },
    h("table", h("thead", head), h("tbody", rows.map(row))),
  );
}

export const PAGE_SIZE = 25;

/** Links to the neighbouring parts of a list. */
export function pager(path, offset, total) {
  const link = (text, to) => h("a.button", { href: `#${path}?offset=${Math.max(0, to)}` }, text);
  return h(
    ".row.end",
    offset > 0 && link("Newer", offset - PAGE_SIZE),
    offset + PAGE_SIZE < total && link("Older", offset + PAGE_SIZE),
  );
}
