import { datasetRow } from "../data/summary.js";
import { api } from "../lib/api.js";
import { button, confirmDeletion } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { heading, PAGE_SIZE, pager } from "../lib/layout.js";
import { empty } from "../lib/states.js";

export async function datasetsPage(query) {
  const offset = Number(query.get("offset"));
  const list = h(".stack");

  async function load() {
    const { items, total } = await api.get("/datasets", { limit: PAGE_SIZE, offset });
    const rows = [h("ul.card.list", items.map(row)), pager("/datasets", offset, total)];
    const nothing = empty("No datasets yet", "Counts that you upload are kept here, to use again.");
    fill(list, total ? rows : nothing);
  }

  function row(dataset) {
    const remove = () => api.delete(`/datasets/${dataset.id}`).then(load);
    const consequence = "Finished jobs keep their results, but cannot be extended or copied.";
    return datasetRow(
      dataset,
      h("a.button", { href: `#/plan/${dataset.id}` }, "Plan a study"),
      h("a.button", { href: `#/compare/${dataset.id}` }, "Compare classifiers"),
      button(
        "Delete",
        () => confirmDeletion("dataset", dataset.name, consequence, remove),
        "quiet",
      ),
    );
  }

  await load();
  return [heading("Datasets", "The counts that you have uploaded."), list];
}
