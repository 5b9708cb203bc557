// Every table and figure of a job, to save.

import { api } from "../lib/api.js";
import { button, dialog, dialogButtons } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { capital } from "../lib/format.js";

export async function downloadsDialog(path) {
  const [{ tables }, { figures }] = await Promise.all([
    api.get(`${path}/tables`),
    api.get(`${path}/figures`),
  ]);
  const file = (label, name) => button(label, () => api.download(`${path}/${name}`));

  function figure({ name, caption }) {
    const formats = ["png", "svg", "pdf"].map((to) =>
      file(to.toUpperCase(), `figures/${name}.${to}`),
    );
    const title = h("strong", capital(name.replaceAll("-", " ")));
    return h("li", h(".name", title, h("p.help", caption)), h(".row", formats));
  }

  dialog(
    "Downloads",
    h("h3", "Tables, as CSV"),
    h(
      ".row",
      [...tables, "replicates"].map((name) => file(capital(name), `${name}.csv`)),
    ),
    h("h3", "To reproduce the study"),
    h(
      ".row",
      file("Spec (YAML)", "spec.yaml"),
      file("Everything stored (Zarr)", "results.zarr.zip"),
    ),
    h("h3", "Figures"),
    h("ul.list", figures.map(figure)),
    dialogButtons("Close"),
  ).classList.add("broad");
}
