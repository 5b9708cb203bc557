// The size and run time of the study that is being edited.

import { api, isAbort } from "../lib/api.js";
import { button, fold } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { bytes, capital, counted, duration, whole } from "../lib/format.js";
import { bullets } from "../lib/layout.js";
import { loading, notice } from "../lib/states.js";

export function estimatePanel(goToMistake) {
  const element = h(".stack.estimate", { "aria-live": "polite" });
  let wanted = null;
  let measuring = false;

  // Timing a study takes the workers' time, so only the latest spec is timed, and one at once.
  async function measure() {
    if (measuring) return;
    measuring = true;
    const checked = wanted;
    const estimate = await api.ask("/estimates", checked.spec).catch((error) => {
      if (isAbort(error)) throw error;
      return {};
    });
    measuring = false;
    if (wanted === checked) fill(element, runTime(estimate), size(checked, estimate));
    else if (wanted) measure();
  }

  return {
    element,
    /** `checked` is the answer of POST /v1/specs. */
    show(checked) {
      if (wanted && work(wanted) === work(checked)) return;
      wanted = checked;
      fill(element, loading("Estimating the run time…"), size(checked, {}));
      measure();
    },
    showMistake() {
      wanted = null;
      const text = "A setting needs your attention before this can run.";
      fill(element, notice("error", text, button("Show it", goToMistake, "remedy")));
    },
  };
}

const work = ({ resolved }) =>
  JSON.stringify({ ...resolved, name: null, seed: null, advice: null });

function runTime({ seconds }) {
  if (seconds == null) return h("p.muted", "The run time could not be measured just now.");
  return h("", h("p.help", "Estimated run time"), h("p.large", `About ${duration(seconds)}`));
}

function size({ scenarios, pipelines, replicates, skipped }, { disk_bytes }) {
  const row = (name, value) => h(".row.spread", h("dt", name), h("dd", value));
  const reasons = [...new Set(skipped.map(({ reason }) => capital(reason)))];
  return [
    h(
      "dl",
      row("Designs (scenarios)", whole(scenarios)),
      row("Analyses (pipelines)", whole(pipelines)),
      row("Replicates of each, at most", whole(replicates)),
      disk_bytes != null && row("Disk, at most", bytes(disk_bytes)),
    ),
    skipped.length > 0 &&
      fold(`${counted(skipped.length, "pipeline")} partly skipped`, bullets(reasons)),
  ];
}
