// What money buys: the best design at each cost.

import { capital, counted, money, percent, score, short } from "../lib/format.js";
import { legend, look } from "./looks.js";
import { figure, plot } from "./plot.js";
import { amountAxis, metricAxis } from "./scales.js";

export function frontierChart({ frontier, design, request }, title) {
  const { metric, target_error: target, budget } = request;
  const x = amountAxis("Cost", [...frontier.map(({ cost }) => cost), design?.cost, budget]);
  const values = frontier.flatMap(({ low, high, assured }) => [low, high, assured]);
  const y = metricAxis(capital(title), [...values, design?.assured, target], metric);

  function marked({ cost, assured, samples, sequenced_reads: reads }) {
    const size = counted(samples, "sample") + (reads ? ` at ${short(reads)} reads` : "");
    const tip = `${size} cost ${money(cost)}: ${score(assured, metric)}`;
    return { x: x.place(cost), y: assured, tip };
  }

  const series = [
    {
      name: "Expected",
      style: { colour: look(0).colour, dashed: true },
      points: frontier.map((each) => ({ ...each, x: x.place(each.cost), y: each.expected })),
    },
    {
      name: `Reached with ${percent(request.probability)} certainty`,
      style: look(0),
      points: frontier.map(marked),
    },
    design && {
      name: "Recommended",
      style: look(1),
      points: [{ ...marked(design), ringed: true }],
    },
  ].filter(Boolean);
  const rules = [
    target != null && { y: target, text: "Target" },
    budget != null && { x: x.place(budget), text: "Budget" },
  ].filter(Boolean);
  const description = `${capital(title)} against cost. The table below has the numbers.`;
  return figure(
    "What money buys",
    "Each point is the best design at its cost. The band holds 80% of the studies that could result.",
    plot({ description, x, y, series, rules }),
    legend(series),
  );
}
