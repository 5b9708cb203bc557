// The answer in sentences, as on page one of the report.

import { h } from "../lib/dom.js";
import { bullets } from "../lib/layout.js";
import { notice } from "../lib/states.js";
import { worded } from "../lib/words.js";
import { filledFrom } from "./parts.js";

/** `answersTo(caution)` gives buttons for a caution that this page can answer, or else none. */
export function answerPanel(answersTo) {
  const element = h("section.card.answer");

  function warning(caution) {
    const buttons = answersTo(caution);
    return buttons.length ? [caution.message, h("span.row", buttons)] : worded(caution);
  }

  const draw = filledFrom(element, ({ answer, complete, objection }) => {
    const cautions = answer.statements.filter(({ role }) => role === "caution");
    return [
      h("h2", complete ? "The answer" : "The answer so far, which may change"),
      objection
        ? h("p.headline.notice.warning", warning(objection))
        : h("p.headline", answer.headline),
      answer.findings.length > 0 && bullets(answer.findings),
      cautions.map((each) => notice("warning", warning(each.caution ?? each))),
    ];
  });

  function show({ findings: { answer, complete, objection } }, job) {
    draw({ answer, complete, objection }, job.state);
  }

  return { element, show };
}
