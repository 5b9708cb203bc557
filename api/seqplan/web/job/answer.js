// The answer in sentences, as on page one of the report.

import { api, isAbort } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { bullets } from "../lib/layout.js";
import { failed, loading, notice } from "../lib/states.js";

export function answerPanel(id) {
  const title = h("h2", "The answer");
  const text = h(".stack", loading());
  let latest = 0;

  async function refresh() {
    const turn = ++latest;
    try {
      const { headline, findings, cautions, complete } = await api.get(`/jobs/${id}/answer`);
      if (turn !== latest) return;
      title.textContent = complete ? "The answer" : "The answer so far, which may change";
      fill(
        text,
        h("p.headline", headline),
        findings.length > 0 && bullets(findings),
        cautions.map((caution) => notice("warning", caution)),
      );
    } catch (error) {
      if (isAbort(error)) throw error;
      fill(text, failed(error, refresh, "h3"));
    }
  }

  return { element: h("section.card.answer", title, text), refresh };
}
