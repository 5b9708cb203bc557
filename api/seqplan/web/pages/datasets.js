import { datasetRow } from "../data/summary.js";
import { api } from "../lib/api.js";
import {
  button,
  confirmDeletion,
  dialog,
  dialogButtons,
  form,
  submitButton,
} from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { reportingErrors } from "../lib/errors.js";
import { field, input } from "../lib/fields.js";
import { heading, PAGE_SIZE, pager } from "../lib/layout.js";
import { session } from "../lib/session.js";
import { empty } from "../lib/states.js";

const CONSEQUENCE = "Finished jobs keep their results, but cannot be extended.";

export async function datasetsPage(query) {
  const offset = Number(query.get("offset"));
  const list = h(".stack");

  async function load() {
    const wanted = { limit: PAGE_SIZE, offset, by_upload: true };
    const { items, total } = await api.get("/datasets", wanted);
    const rows = [h("ul.card.list", items.map(row)), pager("/datasets", offset, total)];
    const nothing = empty("No datasets yet", "Counts that you upload are kept here, to use again.");
    fill(list, total ? rows : nothing);
  }

  function row(dataset) {
    const { id, name, owner } = dataset;
    const remove = () => api.delete(`/datasets/${id}?whole_upload=true`).then(load);
    const whose = owner === session.user.name ? "" : `It belongs to ${owner}. `;
    return datasetRow(
      dataset,
      h("a.button", { href: `#/plan/${id}` }, "Plan a study"),
      h("a.button", { href: `#/compare/${id}` }, "Compare classifiers"),
      button("Rename", () => renameDialog(dataset, load), "quiet"),
      button(
        "Delete",
        () => confirmDeletion("dataset", name, whose + CONSEQUENCE, remove),
        "quiet",
      ),
    );
  }

  await load();
  const whose = session.user.admin ? "the lab has" : "you have";
  return [heading("Datasets", `The counts that ${whose} uploaded.`), list];
}

function renameDialog({ id, name }, onRenamed) {
  const typed = input(name, { maxlength: 200 });

  async function rename() {
    await api.patch(`/datasets/${id}`, { name: typed.value });
    box.close();
    await onRenamed();
  }

  const box = dialog(
    "Rename this dataset",
    form(
      () => reportingErrors(box, rename),
      field("name", "Dataset name", typed),
      h(".other-errors"),
      dialogButtons("Close", submitButton("Save the name")),
    ),
  );
  typed.select();
}
