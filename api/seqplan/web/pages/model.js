// A job's classifier, fitted to all its samples: what to expect of it, and its file.

import { isBusy, statusOf } from "../job/status.js";
import { api, isAbort } from "../lib/api.js";
import { button, form, submitButton } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { isRefusal, mistake, reportingErrors, showErrors } from "../lib/errors.js";
import { field, input, select } from "../lib/fields.js";
import { card, heading } from "../lib/layout.js";
import { keepInLink, linkTo, queryOf } from "../lib/link.js";
import { percentText, shareIn } from "../lib/percent.js";
import { failed, loading } from "../lib/states.js";
import { PURPOSES } from "../lib/words.js";
import { answerCard } from "../model/answer.js";

const HELP = {
  sensitivity: "Optional. The share of the positive class to find, such as 90.",
  specificity: "Optional. The share of the other class to clear, such as 80.",
};

export async function modelPage(id, query) {
  const path = `/jobs/${id}`;
  let job = await api.get(path);
  const [answer, choices] = [h(".stack"), h(".stack")];

  async function show(asked) {
    const summary = await api.get(`${path}/model`, asked);
    const download = () => api.download(`${path}/model.json?${queryOf(asked)}`);
    const href = linkTo("/predict", queryOf({ job: id, ...asked }));
    keepInLink(asked);
    const actions = [
      button("Download the model file", download, "primary"),
      h("a.button", { href }, PURPOSES.predict),
    ];
    fill(answer, answerCard(summary.answer, actions));
  }

  async function start() {
    try {
      while (isBusy(job)) {
        fill(answer, statusOf(job, []));
        job = await api.get(path, { wait: 1 });
      }
      fill(answer, loading("Fitting the classifier to all your samples…"));
      const { element, asked } = choicesForm(await api.get(`${path}/findings`), query, show);
      try {
        await show(asked());
      } catch (error) {
        if (!isRefusal(error)) throw error;
        fill(answer);
        showErrors(element, error);
      }
      fill(choices, card("Choose otherwise", element));
    } catch (error) {
      if (!isAbort(error)) fill(answer, failed(error, start));
    }
  }

  start();
  const comparison = h("a", { href: `#${path}` }, "See how the pipelines compare");
  return [heading(job.name, ["A classifier to take away. ", comparison, "."]), answer, choices];
}

function choicesForm({ leaderboard, samples }, query, show) {
  const pipelines = leaderboard.map(({ pipeline, title }) => [String(pipeline), title]);
  const shares = Object.keys(samples?.classes ?? {}).length === 2 ? Object.keys(HELP) : [];
  const textOf = (share) => (Number(share) ? percentText(share) : (share ?? ""));
  const box = (name) => input(textOf(query.get(name)), { inputmode: "decimal" });
  const controls = {
    ...Object.fromEntries(shares.map((name) => [name, box(name)])),
    pipeline: select([["", "Choose for me"], ...pipelines], query.get("pipeline")),
  };
  const asked = () => ({
    ...Object.fromEntries(shares.map((name) => [name, shareOf(name, controls[name].value.trim())])),
    pipeline: controls.pipeline.value,
  });
  const element = form(
    () => reportingErrors(element, () => show(asked())),
    h(
      ".fields",
      shares.map((name) =>
        field(name, `Place the threshold for a ${name} of (%)`, controls[name], HELP[name]),
      ),
      field("pipeline", "Pipeline", controls.pipeline, "The best come first."),
    ),
    h(".other-errors"),
    h(".row.end", submitButton("Update the classifier")),
  );
  return { element, asked };
}

function shareOf(name, text) {
  if (!text) return "";
  const share = shareIn(text, name);
  if (share > 0 && share < 1) return String(share);
  throw mistake(name, "Must be a number above 0% and below 100%.");
}
