import { jobList } from "../job/list.js";
import { api } from "../lib/api.js";
import { h, svg } from "../lib/dom.js";
import { heading } from "../lib/layout.js";
import { PURPOSES } from "../lib/words.js";

const WAYS = [
  {
    href: "#/plan",
    title: PURPOSES.plan,
    text: "Get the cheapest number of samples and reads that meets your target, with a PDF for the grant.",
    needs: "Needs counts and a sample sheet",
    icon: "M4 4v16h16M8 7c1.5 6 5 8.5 12 9",
  },
  {
    href: "#/compare",
    title: PURPOSES.compare,
    text: "See which classifier tells your classes apart best, and whether it beats chance.",
    needs: "Needs counts and a sample sheet",
    icon: "M4 4v16M8 7h12M8 12h8M8 17h5",
  },
  {
    href: "#/fit",
    title: PURPOSES.fit,
    text: "Fit the best classifier to all your samples, and get it as a file, with the error to expect.",
    needs: "Needs counts and a sample sheet",
    icon: "M12 4v11M8 11l4 4 4-4M5 19h14",
  },
  {
    href: "#/predict",
    title: PURPOSES.predict,
    text: "Get each sample’s class and probability, or validate a classifier on another cohort.",
    needs: "Needs a model file and counts",
    icon: "M4 12h6l5-6h5M10 12l5 6h5",
  },
  {
    href: "#/simulate",
    title: "Simulate from a preset",
    text: "Explore how samples, reads and noise affect accuracy, or rerun a published study.",
    needs: "Needs no data",
    icon: "M3 19c5 0 5-14 9-14s4 14 9 14M12 12v7",
  },
];

export async function homePage() {
  const { items } = await api.get("/jobs", { limit: 4 });
  const noPilot = h("a", { href: "#/simulate/no-pilot" }, "Plan without a pilot");
  return [
    heading(
      "What does your RNA-seq study need?",
      "Find how many samples, how many reads and which classifier, before you spend the money.",
    ),
    h(".ways", WAYS.map(way)),
    h("p.muted", "No data yet? ", noPilot, ", from what you can guess about your markers."),
    items.length > 0 && [
      h(".row.spread.section", h("h2", "Recent jobs"), h("a", { href: "#/jobs" }, "All jobs")),
      jobList(items),
    ],
  ];
}

function way({ href, title, text, needs, icon }) {
  const picture = svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" });
  picture.append(svg("path", { d: icon }));
  return h("a.card.way", { href }, picture, h("h2", title), h("p", text), h("p.needs", needs));
}
