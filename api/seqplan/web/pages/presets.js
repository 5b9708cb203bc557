import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { heading } from "../lib/layout.js";

export async function presetsPage() {
  const { presets } = await api.get("/presets");
  return [
    heading("Simulate from a preset", "Choose a starting point. You can change any setting next."),
    h(".ways.pairs", presets.map(presetCard)),
  ];
}

/** A preset's description, for showing under its title. */
export function blurb({ description, spec }) {
  return capital(description.replace(`${spec.name}: `, "")).replace(/\.?$/, ".");
}

function presetCard(preset) {
  const href = `#/simulate/${preset.name}`;
  return h("a.card.way", { href }, h("h2", preset.spec.name), h("p", blurb(preset)));
}
