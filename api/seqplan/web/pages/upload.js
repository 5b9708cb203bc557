// Step 1 for a lab's own data: the files.

import { fileChooser } from "../data/chooser.js";
import { readingOptions } from "../data/options.js";
import { Selection } from "../data/selection.js";
import { datasetRow } from "../data/summary.js";
import { api } from "../lib/api.js";
import { form, submitButton } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { mistake, reportingErrors } from "../lib/errors.js";
import { field, input } from "../lib/fields.js";
import { PAGE_SIZE, pager, stepHeading } from "../lib/layout.js";
import { keepInLink, linkControls } from "../lib/link.js";

const LEAD = "Drop in your counts and your sample sheet, as they are.";

// A link cannot hold files, so it names the ones that were last sent, for Back.
let sent = {};
addEventListener("sessionchange", () => (sent = {}));

/** `way` is the start of each step's path, such as "plan". */
export async function uploadPage(way, query, lead = LEAD) {
  const offset = Number(query.get("offset"));
  const { items, total } = await api.get("/datasets", {
    limit: PAGE_SIZE,
    offset,
    by_upload: true,
  });
  const use = ({ id }) => h("a.button", { href: `#/${way}/${id}` }, "Use this");
  return [
    stepHeading(way, 0, lead),
    uploadForm(way, query.get("files") === sent.key ? sent.files : new Selection()),
    total > 0 && [
      h("h2.section", "Or use a dataset again"),
      h(
        "ul.card.list",
        items.map((dataset) => datasetRow(dataset, use(dataset))),
      ),
      pager(`/${way}`, offset, total),
    ],
  ];
}

function uploadForm(way, files) {
  const chooser = fileChooser(files);
  const options = readingOptions();
  const name = input("", { placeholder: "The name of the file or folder", maxlength: 200 });
  const status = h("span.muted", { role: "status" });
  linkControls({ name });

  function showProgress(share) {
    status.textContent = share < 1 ? `Sending… ${Math.floor(100 * share)}%` : "Reading the files…";
  }

  async function upload() {
    await chooser.settled();
    if (!files.counts.length) throw mistake("counts", "Add your counts first.");
    const body = await files.asForm();
    for (const pair of [...options.values(), ["name", name.value]]) body.append(...pair);
    try {
      const { id } = await api.upload("/datasets", body, showProgress);
      sent = { key: id, files };
      keepInLink({ files: id });
      location.hash = `#/${way}/${id}`;
    } finally {
      status.textContent = "";
    }
  }

  const element = form(
    () => reportingErrors(element, upload),
    chooser.element,
    h(".fields", field("name", "Dataset name", name)),
    options.element,
    h(".other-errors"),
    h(".row.end", status, submitButton("Read the files")),
  );
  return h(".card", element);
}
