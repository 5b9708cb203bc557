// Jobs as rows.

import { h } from "../lib/dom.js";
import { counted, moment } from "../lib/format.js";
import { badge, dotted } from "../lib/layout.js";
import { session } from "../lib/session.js";
import { progressBar, timeLeft } from "./status.js";

export const jobList = (jobs) => h("ul.card.list", jobs.map(row));

export function jobDetails(job) {
  return dotted(
    counted(job.scenarios, "scenario"),
    counted(job.pipelines, "pipeline"),
    counted(job.replicates, "replicate"),
    moment(job.created),
    job.owner !== session.user.name && `by ${job.owner}`,
    job.shared && "shared with the lab",
  );
}

function row(job) {
  return h(
    "li",
    h(".name", h("a", { href: `#/jobs/${job.id}` }, job.name), h("p.help", jobDetails(job))),
    job.state === "running" && h(".brief-progress", progressBar(job), h("p.help", timeLeft(job))),
    badge(job.state),
  );
}
