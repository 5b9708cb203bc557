// New samples' classes, with their files to save.

import { saveAs } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { counted, short, whole } from "../lib/format.js";
import { bullets, card, table } from "../lib/layout.js";
import { answerCard } from "./answer.js";

const MOST_ROWS = 200;

export function predictionCards({ answer, model, samples, notes, csv, report, ...facts }) {
  const save = (name, content) => () => saveAs(name, new Blob([content()]));
  const pdf = () => Uint8Array.from(atob(report), (letter) => letter.charCodeAt(0));
  const json = () => JSON.stringify({ ...facts.validation, model, answer }, null, 2);
  const actions = [
    button("Download the predictions", save("predictions.csv", () => csv), "primary"),
    report && button("Download the validation report", save("validation.pdf", pdf)),
    report && button("Validation as JSON", save("validation.json", json)),
  ];
  const titles = ["Sample", "Class", ...model.classes.map((name) => `Probability of ${name}`)];
  const row = ({ sample, called, probabilities, label, reads, flags }) => [
    sample,
    called,
    ...probabilities.map((each) => `${(100 * each).toFixed(1)}%`),
    ...(report ? [label] : []),
    short(reads),
    flags.join(" and "),
  ];
  const more = `These are the first ${whole(MOST_ROWS)} of ${counted(samples.length, "sample")}. The download has them all.`;
  return [
    answerCard(answer, actions),
    card(
      "Each sample",
      table(
        "Predictions",
        [...titles, ...(report ? ["True class"] : []), "Reads", "Flag"],
        samples.slice(0, MOST_ROWS).map(row),
      ),
      samples.length > MOST_ROWS && h("p.help", more),
    ),
    notes.length > 0 && card("How the files were read", bullets(notes)),
  ];
}
