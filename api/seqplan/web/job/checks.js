// The report's figures and tables about the lab's own samples.

import { plotFigure } from "../charts/plot.js";
import { api, isAbort } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { card } from "../lib/layout.js";
import { failed, loading } from "../lib/states.js";
import { filledFrom, readyTable } from "./parts.js";

export function checksPanel(path) {
  const parts = h(".stack");
  const element = card("A closer look at your samples", parts);
  const draw = filledFrom(parts, ({ plots, figures, tables }) => [
    plots.length > 0 && h(".figures", plots.map(plotFigure)),
    Object.entries(figures).map(drawing),
    tables.map(readyTable),
  ]);

  function drawing([name, caption]) {
    const place = h(".scroller.drawing", { role: "group", "aria-label": "Figure", tabindex: 0 });

    async function load() {
      fill(place, loading());
      try {
        const src = URL.createObjectURL(await api.blob(`${path}/figures/${name}.svg`));
        fill(place, h("img", { src, alt: caption, onload: () => URL.revokeObjectURL(src) }));
      } catch (error) {
        if (!isAbort(error)) fill(place, failed(error, load, "h3"));
      }
    }

    load();
    return h("figure", h("figcaption.help", caption), place);
  }

  function show({ checks }) {
    element.hidden = !checks;
    if (checks) draw(checks);
  }

  return { element, show };
}
