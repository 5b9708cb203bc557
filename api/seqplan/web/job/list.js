// Jobs as rows.

import { h } from "../lib/dom.js";
import { counted, moment, whole } from "../lib/format.js";
import { badge, dotted } from "../lib/layout.js";
import { session } from "../lib/session.js";
import { progressBar, timeLeft } from "./status.js";

export const jobList = (jobs) => h("ul.card.list", jobs.map(row));

/** `ran` has the `least` and `most` replicates of a scenario, where those are known. */
export function jobDetails(job, ran) {
  return dotted(
    counted(job.scenarios, "scenario"),
    counted(job.pipelines, "pipeline"),
    ran ? replicatesEach(ran) : replicatesPlanned(job),
    moment(job.created),
    job.owner !== session.user.name && `by ${job.owner}`,
    job.shared && "shared with the lab",
  );
}

export const replicatesEach = ({ least, most }) =>
  (least < most ? `${whole(least)} to ` : "") + counted(most, "replicate");

/** Supporting scenarios, and those that stop early for their precision, lower the total. */
function replicatesPlanned({ replicates, scenarios, progress }) {
  if (progress.total === replicates * scenarios) return counted(replicates, "replicate");
  return `${counted(progress.total, "replicate")} in all`;
}

function row(job) {
  return h(
    "li",
    h(".name", h("a", { href: `#/jobs/${job.id}` }, job.name), h("p.help", jobDetails(job))),
    job.state === "running" && h(".brief-progress", progressBar(job), h("p.help", timeLeft(job))),
    badge(job.state),
  );
}
