// What can be done with a job.

import { api } from "../lib/api.js";
import {
  button,
  confirmDeletion,
  dialog,
  dialogButtons,
  form,
  submitButton,
} from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { reportingErrors } from "../lib/errors.js";
import { field, input } from "../lib/fields.js";
import { mayChange } from "../lib/session.js";
import { COPY } from "../lib/words.js";
import { fromText } from "../spec/values.js";
import { downloadsDialog } from "./downloads.js";
import { replicatesEach } from "./list.js";
import { isBusy } from "./status.js";

/** `page` gives the `job()` as it stands, its `replicates()` and `kind()`, and takes `update(job)`. */
export function jobActions(page) {
  const { id, name } = page.job();
  const path = `/jobs/${id}`;

  async function rerun() {
    const copy = await api.post(`${path}/rerun`);
    location.hash = `#/jobs/${copy.id}`;
  }

  async function remove() {
    await api.delete(path);
    location.replace("#/jobs");
  }

  const change = (verb, body) => api.post(`${path}/${verb}`, body).then(page.update);
  const resume = () => change("extend", { replicates: page.job().replicates });
  const downloadReport = () => api.download(`${path}/report.pdf`);
  const askToDelete = () => confirmDeletion("job", name, "So will its results.", remove);
  const hasResults = (job) => job.progress.done > 0;
  const hasModel = (job) => job.state === "succeeded" && page.kind() === "evaluation";
  const ifOwner = (applies) => (job) => mayChange(job) && applies(job);
  const always = () => true;
  const actions = [
    [button("Download the PDF report", downloadReport, "primary"), hasResults],
    [button("More downloads", () => downloadsDialog(path)), hasResults],
    [h("a.button", { href: `#${path}/model` }, "Fit a classifier"), ifOwner(hasModel)],
    [button("Cancel", () => change("cancel")), ifOwner(isBusy)],
    [button("Extend", () => extendDialog(page, change)), ifOwner(always)],
    [button("Share", () => shareDialog(page)), ifOwner(always)],
    [h("a.button", { href: `#/copy/${id}` }, COPY), always],
    [button("Delete", askToDelete, "quiet"), ifOwner(always)],
  ];
  // These stand apart from the others, so that none takes the place of Cancel under the pointer.
  const waysOn = [
    [button("Resume", resume), ifOwner(always)],
    [button("Start afresh", rerun), ifOwner(({ state }) => state === "failed")],
  ];
  return {
    waysOn: (job) => waysOn.filter(([, applies]) => applies(job)).map(([control]) => control),
    element: h(
      ".row",
      actions.map(([control]) => control),
    ),
    show: (job) => actions.forEach(([control, applies]) => (control.hidden = !applies(job))),
  };
}

function extendDialog(page, change) {
  const ran = page.replicates() ?? { most: page.job().replicates };
  const total = input(2 * ran.most, { inputmode: "numeric" });
  const has = page.replicates() ? "has" : "is to have at most";
  const help = `Each scenario ${has} ${replicatesEach(ran)}. Four times as many halve the standard errors.`;

  async function extend() {
    await change("extend", { replicates: fromText(total.value) });
    box.close();
  }

  const box = dialog(
    "Add replicates",
    form(
      () => reportingErrors(box, extend),
      field("replicates", "Replicates in all", total, help),
      h(".other-errors"),
      dialogButtons("Close", submitButton("Extend the job")),
    ),
  );
}

function shareDialog(page) {
  const { id, shared } = page.job();
  const link = input(location.href, { readonly: true, onfocus: () => link.select() });

  async function toggle() {
    page.update(await api.put(`/jobs/${id}/sharing`, { shared: !shared }));
    box.close();
  }

  const text = shared
    ? "Everyone in the lab can read this job’s results."
    : "Sharing lets everyone in the lab read this job’s results. They cannot change or delete it.";
  const box = dialog(
    "Share with the lab",
    h("p", text),
    field("", "Link to this job", link, "Colleagues sign in with their own token."),
    dialogButtons("Close", button(shared ? "Stop sharing" : "Share the job", toggle, "primary")),
  );
}
