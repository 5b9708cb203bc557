// One job: its progress, and results that are read again as replicates arrive.

import { jobActions } from "../job/actions.js";
import { jobDetails } from "../job/list.js";
import { filledFrom } from "../job/parts.js";
import { jobResults } from "../job/results.js";
import { isBusy, statusOf } from "../job/status.js";
import { api, isAbort, pause } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { badge } from "../lib/layout.js";
import { failed } from "../lib/states.js";

export async function jobPage(id) {
  const path = `/jobs/${id}`;
  let [job, spec] = await Promise.all([api.get(path), api.get(`${path}/spec`)]);
  let [following, replicates, lastRead, kind] = [false, null, null, null];

  const page = {
    job: () => job,
    /** Those that ran, once the job has finished. */
    replicates: () => (job.state === "succeeded" ? replicates : null),
    kind: () => kind,
    update,
    look: async () => update(await api.get(path)),
    onFindings(findings) {
      replicates = findings.complete ? findings.replicates : null;
      kind = findings.kind;
      showDetails();
      actions.show(job);
    },
  };
  const [details, trouble, status] = [h("p.row.muted"), h(".stack"), h(".stack")];
  const [actions, results] = [jobActions(page), jobResults(page, spec)];
  const readInTurn = paced(() => isBusy(job) && results.read());
  const showStatus = filledFrom(status, (now) => statusOf(now, actions.waysOn(now)));
  const showDetails = () => fill(details, badge(job.state), jobDetails(job, page.replicates()));

  function update(next) {
    if (next.revision < job.revision) return;
    const isSameStage = next.state === job.state && next.advice_due === job.advice_due;
    job = next;
    showDetails();
    showStatus(job);
    fill(trouble);
    actions.show(job);
    results.element.hidden = !job.progress.done;
    if (job.progress.done && job.revision !== lastRead) {
      lastRead = job.revision;
      if (isSameStage && isBusy(job)) readInTurn();
      else results.read();
    }
    if (isBusy(job) && !following) follow();
  }

  async function follow() {
    following = true;
    try {
      while (isBusy(job)) update(await api.get(path, { wait: 1 }));
    } catch (error) {
      if (!isAbort(error)) fill(trouble, failed(error, follow));
    }
    following = false;
  }

  /** Another browser, or a command, may have changed the job while this window was left. */
  function catchUp() {
    if (!status.isConnected) removeEventListener("focus", catchUp);
    else page.look().catch((error) => isAbort(error) || fill(trouble, failed(error, catchUp)));
  }

  addEventListener("focus", catchUp);
  update(job);
  return [
    h("header.heading", h("h1", job.name), details),
    actions.element,
    trouble,
    status,
    results.element,
  ];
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
