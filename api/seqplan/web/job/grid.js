// Finding scenarios in a study's grid, which need not be a full product of its axes.

import { short, whole } from "../lib/format.js";
import { titleOf } from "../lib/words.js";

const SIZES = ["samples", "reads"];

export class Grid {
  /** `study` is the answer of GET …/study, and `models` are the schema's. */
  constructor(study, models) {
    this.study = study;
    this.model = models.find(({ name }) => name === study.scenarios[0].fields.model);
    this.scenarios = study.scenarios;
    this.axes = Object.keys(study.axes).filter(
      (name) => name in study.scenarios[0].fields && this.values(name).length > 1,
    );
    this.splitsDataset = this.model?.name === "resample";
  }

  /** An empty size means all that there is. Any other empty field has no effect. */
  values(name) {
    return this.study.axes[name].filter((value) => value !== null || SIZES.includes(name));
  }

  /** The whole dataset, or else the largest and deepest design, with the other axes as usual. */
  usual() {
    const { fields } = this.scenarios[0];
    if (this.splitsDataset) return Object.fromEntries(this.axes.map((n) => [n, fields[n]]));
    const usualValue = (name) => {
      const values = this.values(name);
      if (!SIZES.includes(name)) {
        const usual = this.model?.fields.find((about) => about.name === name)?.default;
        return values.includes(usual) ? usual : values[Math.floor((values.length - 1) / 2)];
      }
      const size = (value) => this.level(name, value).number ?? 0;
      return values.reduce((best, value) => (size(value) > size(best) ? value : best));
    };
    return this.settle(Object.fromEntries(this.axes.map((name) => [name, usualValue(name)])));
  }

  mismatches({ fields }, wanted) {
    const isIdle = (name) => fields[name] === null && !SIZES.includes(name);
    return this.axes.filter((name) => fields[name] !== wanted[name] && !isIdle(name)).length;
  }

  /** The scenario most like `wanted`, of those that have its value of the axis `fixed`. */
  nearest(wanted, fixed) {
    const candidates = this.scenarios.filter((s) => !fixed || s.fields[fixed] === wanted[fixed]);
    return candidates.reduce((best, scenario) =>
      this.mismatches(scenario, wanted) < this.mismatches(best, wanted) ? scenario : best,
    );
  }

  /** Change as little of `wanted` as will make it a scenario that exists. */
  settle(wanted, fixed) {
    const { fields } = this.nearest(wanted, fixed);
    const valueOf = (name) => fields[name] ?? (SIZES.includes(name) ? null : wanted[name]);
    return Object.fromEntries(this.axes.map((name) => [name, valueOf(name)]));
  }

  /** The levels of one axis with the others held, in rising order, each with its scenario. */
  along(name, wanted) {
    const movesAllAxes = this.values(name).length === this.scenarios.length;
    const levels = this.values(name).flatMap((value) => {
      const there = { ...wanted, [name]: value };
      const scenario = this.nearest(there, name);
      if (this.mismatches(scenario, there) && !movesAllAxes) return [];
      return { ...this.level(name, value, scenario), scenario: scenario.id };
    });
    return levels.sort((a, b) => (a.number ?? Number.MAX_VALUE) - (b.number ?? Number.MAX_VALUE));
  }

  axisTitle(name) {
    return name === "samples" && this.splitsDataset ? "Training samples" : titleOf(name);
  }

  /** A value's label, and its place on a scale if it has one. */
  level(name, value, scenario = this.scenarios.find(({ fields }) => fields[name] === value)) {
    if (name === "samples" && (this.splitsDataset || value === null)) {
      return { text: whole(scenario.training_samples), number: scenario.training_samples };
    }
    if (name !== "reads") {
      return { text: String(value), number: typeof value === "number" ? value : null };
    }
    if (value === "latent" || value === "sage") return { text: value, number: null };
    const number = scenario.mean_reads;
    if (value === null) return { text: "full", number };
    return {
      text: typeof value === "number" || value.includes("-") ? short(number) : value,
      number,
    };
  }
}
