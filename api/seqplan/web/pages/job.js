// One job: its progress, and results that are read again as replicates arrive.

import { isPlan } from "../advice/costs.js";
import { advicePanel } from "../advice/panel.js";
import { jobActions } from "../job/actions.js";
import { answerPanel } from "../job/answer.js";
import { explorer } from "../job/explorer.js";
import { jobDetails } from "../job/list.js";
import { isActive, statusOf } from "../job/status.js";
import { api, isAbort, pause } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { badge } from "../lib/layout.js";
import { failed } from "../lib/states.js";
import { asList, modelsIn } from "../spec/values.js";

export async function jobPage(id) {
  const path = `/jobs/${id}`;
  const [first, study, spec, schema] = await Promise.all(
    [path, `${path}/study`, `${path}/spec`, "/schema"].map((each) => api.get(each)),
  );
  let job = null;
  let following = false;

  const answer = answerPanel(id);
  const charts = explorer(id, study, schema);
  const takesAdvice = modelsIn(asList(spec.data)[0], schema)[0].kind !== "evaluation";
  const advice = takesAdvice ? advicePanel(first, spec.advice, schema, showAdvised) : null;
  const actions = jobActions({
    job: () => job ?? first,
    update,
    adviceSettled: () => advice?.whenSettled(),
  });
  const refreshResults = paced(() => Promise.all([answer.refresh(), charts.refresh()]));
  const [details, status] = [h("p.row.muted"), h(".stack")];
  const panels = [advice?.element, charts.element];
  const results = h(".stack", answer.element, isPlan(spec, schema) ? panels : panels.reverse());

  function showAdvised({ design }) {
    return Promise.all([answer.refresh(), design && charts.focusOn(design.scenario)]);
  }

  function update(next) {
    const before = job;
    if (before && next.revision < before.revision) return;
    job = next;
    fill(details, badge(job.state), jobDetails(job));
    fill(status, statusOf(job));
    actions.show(job);
    results.hidden = !job.progress.done;
    if (job.progress.done && job.revision !== before?.revision) refreshResults();
    if (!before || isActive(before) !== isActive(job)) {
      if (isActive(job)) advice?.wait();
      else advice?.finish(job, isPlan(spec, schema));
    }
    if (isActive(job) && !following) follow();
  }

  async function follow() {
    following = true;
    try {
      while (isActive(job)) update(await api.get(path, { wait: 1 }));
    } catch (error) {
      if (!isAbort(error)) fill(status, failed(error, follow));
    }
    following = false;
  }

  update(first);
  return [h("header.heading", h("h1", job.name), details), actions.element, status, results];
}

/** Run one `task` at a time, resting as long as it took: results cost the server time to make. */
function paced(task) {
  let [running, wanted] = [false, false];
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      const start = performance.now();
      await task();
      await pause(Math.min(Math.max(1000, performance.now() - start), 5000));
    }
    running = false;
  };
}
