// The last step of every way in: the study's settings.

import { choicesIn } from "../data/design.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { heading, stepHeading } from "../lib/layout.js";
import { linkTo, queryOf } from "../lib/link.js";
import { COPY } from "../lib/words.js";
import { studyEditor } from "../spec/editor.js";
import { asList, withLowerCaseFields } from "../spec/values.js";
import { blurb } from "./presets.js";
import { uploadPage } from "./upload.js";

const LEAD = "The settings are ready to run. Change what you like.";
const SUGGESTED = { plan: "plan", compare: "evaluate", fit: "fit" };

/** `way` is "plan", "compare", "fit", or "copy/JOB" for a job whose own dataset is gone. */
export async function datasetStudyPage(way, id, query) {
  const choices = choicesIn(query);
  const [{ name }, start] = await Promise.all([
    api.get(`/datasets/${id}`),
    way in SUGGESTED
      ? api.get(`/datasets/${id}/specs/${SUGGESTED[way]}`, choices).then(({ spec }) => spec)
      : copyOnto(way.split("/")[1], id, choices),
  ]);
  const change = h("a", { href: linkTo(`/${way}/${id}`, queryOf(choices)) }, "Change");
  const ending = way === "fit" ? "/model" : "";
  return [stepHeading(way, 2, LEAD), await studyEditor(start, [name, " · ", change], ending)];
}

export async function presetStudyPage(name) {
  const preset = await api.get(`/presets/${name}`);
  return [heading(preset.spec.name, blurb(preset)), await studyEditor(preset.spec)];
}

export async function copiedStudyPage(id, query) {
  const { name, copy, gone } = await copyOf(id);
  if (gone.length) {
    const lead = `The dataset of “${name}” has been deleted, or is not yours. Give its files again, or choose another dataset. The other settings are kept.`;
    return uploadPage(`copy/${id}`, query, lead);
  }
  const lead = `These are the settings of “${name}”, with its seed.`;
  return [heading(COPY, lead), await studyEditor(copy)];
}

/** A job's spec under a new name, and those of its blocks whose dataset is gone. */
async function copyOf(id) {
  const spec = withLowerCaseFields(await api.get(`/jobs/${id}/spec`));
  const blocks = asList(spec.data);
  const gone = [];
  for (const dataset of new Set(blocks.flatMap((block) => asList(block.dataset)))) {
    await api.get(`/datasets/${dataset}`).catch((error) => {
      if (error.status !== 404) throw error;
      gone.push(...blocks.filter((block) => asList(block.dataset).includes(dataset)));
    });
  }
  const copy = { ...spec, name: `Copy of ${[...spec.name].slice(0, 190).join("")}` };
  return { name: spec.name, copy, gone };
}

async function copyOnto(job, dataset, choices) {
  const { copy, gone } = await copyOf(job);
  for (const [name, value] of Object.entries({ ...choices, dataset })) {
    for (const block of gone) block[name] = value ?? undefined;
  }
  return copy;
}
