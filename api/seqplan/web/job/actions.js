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
import { whole } from "../lib/format.js";
import { mayChange } from "../lib/session.js";
import { COPY } from "../lib/words.js";
import { fromText } from "../spec/values.js";
import { downloadsDialog } from "./downloads.js";
import { isActive } from "./status.js";

/** `page` gives the `job()` as it stands, takes its `update(job)`, and has `adviceSettled()`. */
export function jobActions(page) {
  const { id, name } = page.job();
  const path = `/jobs/${id}`;

  async function downloadReport() {
    await page.adviceSettled();
    await api.download(`${path}/report.pdf`);
  }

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
  const askToDelete = () => confirmDeletion("job", name, "So will its results.", remove);
  const hasResults = (job) => job.progress.done > 0;
  const ifOwner = (applies) => (job) => mayChange(job) && applies(job);
  const always = () => true;
  const actions = [
    [button("Download the PDF report", downloadReport, "primary"), hasResults],
    [button("More downloads", () => downloadsDialog(path)), hasResults],
    [button("Cancel", () => change("cancel")), ifOwner(isActive)],
    [button("Resume", resume), ifOwner(({ state }) => ["cancelled", "failed"].includes(state))],
    [button("Start afresh", rerun), ifOwner(({ state }) => state === "failed")],
    [button("Extend", () => extendDialog(page.job(), change)), ifOwner(always)],
    [button("Share", () => shareDialog(page)), ifOwner(always)],
    [h("a.button", { href: `#/copy/${id}` }, COPY), always],
    [button("Delete", askToDelete, "quiet"), ifOwner(always)],
  ];
  return {
    element: h(
      ".row",
      actions.map(([control]) => control),
    ),
    show: (job) => actions.forEach(([control, applies]) => (control.hidden = !applies(job))),
  };
}

function extendDialog({ replicates }, change) {
  const total = input(2 * replicates, { inputmode: "numeric" });
  const help = `Each scenario has ${whole(replicates)}. Four times as many halve the standard errors.`;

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
