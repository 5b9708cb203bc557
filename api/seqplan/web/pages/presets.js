import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { heading } from "../lib/layout.js";

export async function presetsPage() {
  const { presets } = await api.get("/presets");
  const quickstartFirst = (a, b) => (b.name === "quickstart") - (a.name === "quickstart");
  return [
    heading("Simulate from a preset", "Choose a starting point. You can change any setting next."),
    h(".ways.pairs", presets.toSorted(quickstartFirst).map(presetCard)),
  ];
}

function presetCard({ name, description, spec }) {
  const href = `#/simulate/${name}`;
  return h("a.card.way", { href }, h("h2", spec.name), h("p", description), h("p.needs", name));
}
