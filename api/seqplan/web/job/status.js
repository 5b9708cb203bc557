// How far a job has come.

import { h } from "../lib/dom.js";
import { duration, whole } from "../lib/format.js";
import { notice } from "../lib/states.js";

export const isActive = ({ state }) => state === "queued" || state === "running";

export const isBusy = (job) => isActive(job) || job.advice_due;

export function progressBar({ progress }) {
  return h("progress", { value: progress.done, max: progress.total, "aria-label": "Progress" });
}

export function timeLeft({ state, progress, seconds_left, compiling }) {
  if (state === "queued") return "Waiting for its turn";
  if (compiling) return "Compiling, on first use only…";
  if (progress.done === progress.total) return "Finishing…";
  return seconds_left == null ? "Starting…" : `About ${duration(seconds_left)} left`;
}

/** `waysOn` are the buttons for a job that has stopped short. */
export function statusOf(job, waysOn) {
  const done = `${whole(job.progress.done)} of ${whole(job.progress.total)} replicates`;
  const stopped = (kind, text) => notice(kind, text, h("span.row", waysOn));
  if (job.state === "failed") return stopped("error", `The job failed after ${done}. ${job.error}`);
  if (job.state === "cancelled") return stopped("info", `The job was cancelled after ${done}.`);
  if (!isActive(job)) return null;
  return h(
    ".card",
    h(".row.spread", h("strong", timeLeft(job)), h("span.muted", done)),
    progressBar(job),
    !job.progress.done && h("p.help", "The first results appear here as soon as they are in."),
    job.waiting && notice("warning", job.waiting),
  );
}
