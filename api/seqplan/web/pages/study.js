// The last step of every way in: the study's settings.

import { rememberedRequest } from "../advice/memory.js";
import { classesOf } from "../data/summary.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { dotted, heading, stepHeading } from "../lib/layout.js";
import { titleOf } from "../lib/words.js";
import { studyEditor } from "../spec/editor.js";
import { blurb } from "./presets.js";

const LEAD = "The settings are ready to run. Change what you like.";

export async function datasetStudyPage(purpose, id, query) {
  const [dataset, { yaml }] = await Promise.all([
    api.get(`/datasets/${id}`),
    api.get(`/datasets/${id}/specs/${purpose === "plan" ? "plan" : "evaluate"}?${query}`),
  ]);
  const choices = [...query].map(([name, value]) => `${titleOf(name)}: ${value}`);
  const change = h("a", { href: `#/${purpose}/${id}?${query}` }, "Change");
  return [
    stepHeading(purpose, 2, LEAD),
    h("p.muted", dotted(dataset.name, classesOf(dataset), ...choices), " · ", change),
    await studyEditor(yaml),
  ];
}

export async function presetStudyPage(name) {
  const preset = await api.get(`/presets/${name}`);
  return [heading(preset.spec.name, blurb(preset)), await studyEditor(preset.yaml)];
}

export async function copiedStudyPage(id) {
  const spec = await api.get(`/jobs/${id}/spec`);
  const copy = { ...spec, name: `Copy of ${[...spec.name].slice(0, 190).join("")}` };
  return [
    heading("Copy as a new study", `These are the settings of “${spec.name}”, with its seed.`),
    await studyEditor(copy, rememberedRequest(id)),
  ];
}
