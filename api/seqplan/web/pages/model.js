// A job's classifier, fitted to all its samples: what to expect of it, and its file.

import { isBusy, statusOf } from "../job/status.js";
import { api, isAbort } from "../lib/api.js";
import { button, form, submitButton } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { isRefusal, reportingErrors, showErrors } from "../lib/errors.js";
import { field, input, select } from "../lib/fields.js";
import { card, heading } from "../lib/layout.js";
import { keepInLink, linkTo, queryOf } from "../lib/link.js";
import { failed, loading } from "../lib/states.js";
import { PURPOSES } from "../lib/words.js";
import { answerCard } from "../model/answer.js";

const HELP = {
  sensitivity: "Optional. The share of the positive class to find, such as 0.9.",
  specificity: "Optional. The share of the other class to clear, such as 0.8.",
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
      await show(asked()).catch((error) => {
        if (!isRefusal(error)) throw error;
        fill(answer);
        showErrors(element, error);
      });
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
  const share = (name) => input(query.get(name) ?? "", { inputmode: "decimal" });
  const controls = {
    ...Object.fromEntries(shares.map((name) => [name, share(name)])),
    pipeline: select([["", "Choose for me"], ...pipelines], query.get("pipeline")),
  };
  const asked = () =>
    Object.fromEntries(Object.entries(controls).map(([name, { value }]) => [name, value.trim()]));
  const element = form(
    () => reportingErrors(element, () => show(asked())),
    h(
      ".fields",
      shares.map((name) => field(name, `Place the threshold for a ${name} of`, controls[name], HELP[name])),
      field("pipeline", "Pipeline", controls.pipeline, "The best come first."),
    ),
    h(".other-errors"),
    h(".row.end", submitButton("Update the classifier")),
  );
  return { element, asked };
}
