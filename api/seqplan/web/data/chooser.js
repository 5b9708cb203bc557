// Two drop zones: one for the counts, and one for the sample sheet.

import { button } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { bytes, counted } from "../lib/format.js";
import { chosenFiles, droppedFiles, likelySheet, usefulFiles } from "./dropped.js";

const ZONES = {
  counts: {
    title: "Counts",
    help: "Raw counts: one table (CSV, TSV, Excel, h5ad), or a file for each sample from STAR, HTSeq, salmon and the like.",
  },
  sheet: {
    title: "Sample sheet",
    help: "A row for each sample, with its class. Leave it out if the counts already hold the classes.",
  },
};

export function fileChooser(countEndings) {
  const files = { counts: [], sheet: [] };
  const lists = { counts: h(".chosen"), sheet: h(".chosen") };

  function add(role, given) {
    const added = usefulFiles(given, countEndings);
    if (role === "sheet" && added.length === 1) {
      files.sheet = added;
    } else {
      const paths = new Set(added.map(({ path }) => path));
      files.counts = [...files.counts.filter(({ path }) => !paths.has(path)), ...added];
      const sheet = likelySheet(files.counts);
      if (sheet && (!files.sheet.length || sheet.path === files.sheet[0].path)) makeSheet(sheet);
    }
    show();
  }

  function makeSheet(entry) {
    files.sheet = [entry];
    remove("counts", [entry]);
  }

  function remove(role, entries) {
    files[role] = files[role].filter((entry) => !entries.includes(entry));
    show();
  }

  function row(role, entry) {
    const mayBeSheet = files.counts.length > 1 && !files.sheet.length;
    return h(
      "li",
      h("span.name", entry.path, " ", h("span.muted", bytes(entry.file.size))),
      mayBeSheet && button("This is the sheet", () => makeSheet(entry), "quiet"),
      button("Remove", () => remove(role, [entry]), "quiet"),
    );
  }

  function show() {
    for (const [role, list] of Object.entries(lists)) {
      const all = files[role];
      const clear = button("Remove all", () => remove(role, all), "quiet");
      fill(
        list,
        all.length > 0 &&
          h(
            "ul",
            all.map((entry) => row(role, entry)),
          ),
        all.length > 2 && h(".row.spread", h("span.muted", counted(all.length, "file")), clear),
      );
    }
  }

  const zones = Object.keys(ZONES).map((role) => zone(role, lists[role], (got) => add(role, got)));
  return { element: h(".halves", zones), files };
}

function zone(role, list, onFiles) {
  const { title, help } = ZONES[role];

  function picker(text, attributes) {
    function onchange({ target }) {
      onFiles(chosenFiles(target.files));
      target.value = "";
    }
    return h("label.button", text, h("input.unseen", { type: "file", onchange, ...attributes }));
  }

  const pickers =
    role === "sheet"
      ? picker("Choose the sheet")
      : [
          picker("Choose count files", { multiple: true }),
          picker("Choose a folder", { webkitdirectory: true }),
        ];
  const target = h(
    ".drop-zone",
    {
      ondragover: () => target.classList.add("over"),
      ondragleave: () => target.classList.remove("over"),
      ondrop: (event) => {
        target.classList.remove("over");
        droppedFiles(event.dataTransfer).then(onFiles);
      },
    },
    h("h2", title),
    h("p.help", help),
    h(".row", h("span.muted", "Drop here, or"), pickers),
  );
  return h("", { "data-path": role }, target, list, h("p.error-text", { role: "alert" }));
}
