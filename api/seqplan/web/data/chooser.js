// Drop zones for the counts and for the sample sheet, each with its list of files.

import { button, reporting } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { input } from "../lib/fields.js";
import { bytes, counted } from "../lib/format.js";
import { chosenFiles, droppedFiles } from "./dropped.js";

const ZONES = {
  counts: {
    title: "Counts",
    help: "Raw counts: one table (CSV, TSV, Excel, h5ad, R data), or a file for each sample from STAR, HTSeq, salmon, the GDC and the like.",
  },
  sheet: {
    title: "Sample sheet",
    help: "A row for each sample, with its class. Leave it out if the counts already hold the classes.",
  },
};

/**
 * Shows and changes a `Selection`. `settled()` waits until all that was chosen is in it.
 * `helps` replaces the help of some zones.
 */
export function fileChooser(files, helps = {}) {
  const lists = { counts: h(".chosen"), sheet: h(".chosen") };
  const remarks = h("p.help", { role: "status" });
  let adding = Promise.resolve();

  function add(role, given) {
    adding = adding.then(() => reporting(async () => show(await files.add(role, await given))));
  }

  function remove(role, entries) {
    files.remove(role, entries);
    show();
  }

  function row(role, entry, needsSample) {
    const mayBeSheet = files.counts.length > 1 && !files.sheet.length && !needsSample;
    const oninput = ({ target }) => (entry.sample = target.value);
    const label = `Sample of ${entry.path}`;
    return h(
      "li",
      h("span.name", entry.path, " ", h("span.muted", bytes(entry.file.size))),
      needsSample &&
        input(entry.sample, { oninput, placeholder: "Its sample", "aria-label": label }),
      mayBeSheet && button("This is the sheet", () => show(files.makeSheet(entry)), "quiet"),
      button("Remove", () => remove(role, [entry]), "quiet"),
    );
  }

  function show(sentences = []) {
    const namesakes = new Set(files.namesakes());
    for (const [role, list] of Object.entries(lists)) {
      const all = files[role];
      const rows = all.map((entry) => row(role, entry, namesakes.has(entry)));
      const clear = button("Remove all", () => remove(role, all), "quiet");
      fill(
        list,
        all.length > 0 && h("ul", rows),
        all.length > 2 && h(".row.spread", h("span.muted", counted(all.length, "file")), clear),
      );
    }
    fill(remarks, sentences.join(" "));
    for (const error of element.querySelectorAll(".error-text")) fill(error);
  }

  const zones = Object.keys(ZONES).map((role) =>
    zone(role, lists[role], (got) => add(role, got), helps[role]),
  );
  const element = h(".stack", h(".halves", zones), remarks);
  show();
  return { element, settled: () => adding };
}

/** A button that opens the file dialog. */
export function picker(text, onFiles, attributes) {
  function onchange({ target }) {
    onFiles(chosenFiles(target.files));
    target.value = "";
  }
  return h("label.button", text, h("input.unseen", { type: "file", onchange, ...attributes }));
}

function zone(role, list, onFiles, help = ZONES[role].help) {
  const pickers =
    role === "sheet"
      ? picker("Choose the sheet", onFiles)
      : [
          picker("Choose count files", onFiles, { multiple: true }),
          picker("Choose a folder", onFiles, { webkitdirectory: true }),
        ];
  const target = h(
    ".drop-zone",
    {
      ondragover: () => target.classList.add("over"),
      ondragleave: () => target.classList.remove("over"),
      ondrop: (event) => {
        target.classList.remove("over");
        onFiles(droppedFiles(event.dataTransfer));
      },
    },
    h("h2", ZONES[role].title),
    h("p.help", help),
    h(".row", h("span.muted", "Drop here, or"), pickers),
  );
  return h("", { "data-path": role }, target, list, h("p.error-text", { role: "alert" }));
}
