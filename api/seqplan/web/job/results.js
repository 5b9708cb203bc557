// All that a job has found. One request gives every panel, so none can lag behind another.

import { advicePanel } from "../advice/panel.js";
import { api, isAbort } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { address } from "../lib/link.js";
import { failed, loading } from "../lib/states.js";
import { answerPanel } from "./answer.js";
import { checksPanel } from "./checks.js";
import { evidencePanel } from "./evidence.js";

/** `page` gives the `job()`, can `look()` at it again, and is told `onFindings(findings)`. */
export function jobResults(page, spec) {
  const schema = {}; // filled before anything is shown, once the number of classes is known
  const path = `/jobs/${page.job().id}`;
  const [trouble, found] = [h(".stack", loading()), h(".stack")];
  const advice = advicePanel(page, spec.advice, schema);
  const [answer, evidence] = [answerPanel(advice.answersTo), evidencePanel(read)];
  const checks = checksPanel(path);
  let latest = 0;

  function show(explorer) {
    for (const panel of [advice, answer, evidence, checks]) panel.show(explorer, page.job());
    page.onFindings(explorer.findings);
    if (found.firstChild) return;
    const cameForAdvice = explorer.findings.kind === "forecast" || "advice" in spec;
    const panels = cameForAdvice ? [advice, evidence, checks] : [evidence, checks, advice];
    found.append(...[answer, ...panels].map(({ element }) => element));
  }

  function showTrouble(error) {
    fill(trouble, error && failed(error, read));
    found.hidden = Boolean(error);
  }

  async function read() {
    const turn = ++latest;
    try {
      const explorer = await api.get(`${path}/explorer?${address().query}`);
      const classes = explorer.findings.class_count;
      if (!schema.metrics) Object.assign(schema, await api.get("/schema", { classes }));
      if (turn !== latest) return;
      showTrouble(null);
      show(explorer);
    } catch (error) {
      if (isAbort(error)) throw error;
      if (turn === latest) showTrouble(error);
    }
  }

  return { element: h(".stack", trouble, found), read };
}
