// Step 1 for a lab's own data: the files.

import { fileChooser } from "../data/chooser.js";
import { readingOptions } from "../data/options.js";
import { datasetRow } from "../data/summary.js";
import { api } from "../lib/api.js";
import { form, submitButton } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { mistake, reportingErrors } from "../lib/fields.js";
import { stepHeading } from "../lib/layout.js";

export async function uploadPage(purpose) {
  const [{ items, total }, schema] = await Promise.all([
    api.get("/datasets", { limit: 5 }),
    api.get("/schema"),
  ]);
  const use = ({ id }) => h("a.button", { href: `#/${purpose}/${id}` }, "Use this");
  return [
    stepHeading(purpose, 0, "Drop in your counts and your sample sheet, as they are."),
    uploadForm(purpose, schema),
    total > 0 && [
      h(
        ".row.spread.section",
        h("h2", "Or use a dataset again"),
        total > items.length && h("a", { href: "#/datasets" }, "All datasets"),
      ),
      h(
        "ul.card.list",
        items.map((dataset) => datasetRow(dataset, use(dataset))),
      ),
    ],
  ];
}

function uploadForm(purpose, schema) {
  const chooser = fileChooser(schema.count_endings);
  const options = readingOptions();
  const status = h("span.muted", { role: "status" });

  function showProgress(share) {
    status.textContent = share < 1 ? `Sending… ${Math.floor(100 * share)}%` : "Reading the files…";
  }

  async function upload() {
    const { counts, sheet } = chooser.files;
    if (!counts.length) throw mistake("counts", "Add your counts first.");
    const body = new FormData();
    for (const { file, path } of counts) body.append("counts", file, path);
    for (const { file } of sheet) body.append("sheet", file);
    for (const [name, value] of options.values()) body.append(name, value);
    if (counts.length > 1) body.append("name", nameOfMany(counts));
    try {
      const dataset = await api.upload("/datasets", body, showProgress);
      location.hash = `#/${purpose}/${dataset.id}`;
    } catch (error) {
      options.pointOut(error.message);
      throw error;
    } finally {
      status.textContent = "";
    }
  }

  const element = form(
    () => reportingErrors(element, upload),
    chooser.element,
    options.element,
    h(".other-errors"),
    h(".row.end", status, submitButton("Read the files")),
  );
  return h(".card", element);
}

function nameOfMany(counts) {
  const first = counts[0].path.split("/")[0].slice(0, 150);
  const inOneFolder = counts.every(({ path }) => path.startsWith(`${first}/`));
  return inOneFolder ? first : `${first} and ${counts.length - 1} more`;
}
