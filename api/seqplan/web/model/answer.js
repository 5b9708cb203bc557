// What a model is, or what it made of new samples, in the server's sentences.

import { h } from "../lib/dom.js";
import { bullets } from "../lib/layout.js";
import { notice } from "../lib/states.js";

export function answerCard({ headline, findings, cautions }, ...actions) {
  return h(
    "section.card.answer",
    h("h2", "The answer"),
    h("p.headline", headline),
    cautions.map((message) => notice("warning", message)),
    bullets(findings),
    h(".row", actions),
  );
}
