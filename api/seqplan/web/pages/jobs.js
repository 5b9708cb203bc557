import { jobList } from "../job/list.js";
import { isActive } from "../job/status.js";
import { api, pause } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { heading, PAGE_SIZE, pager } from "../lib/layout.js";
import { empty } from "../lib/states.js";

export async function jobsPage(query) {
  const offset = Number(query.get("offset"));
  const load = () => api.get("/jobs", { limit: PAGE_SIZE, offset });
  const list = h(".stack");

  async function show({ items, total }) {
    const focused = list.contains(document.activeElement) && document.activeElement.hash;
    const nothing = empty("No jobs yet", "A study that you run appears here, with its results.");
    fill(list, total ? [jobList(items), pager("/jobs", offset, total)] : nothing);
    if (focused) list.querySelector(`[href="${focused}"]`)?.focus();
    if (items.some(isActive)) pause(2000).then(load).then(show);
  }

  show(await load());
  return [heading("Jobs", "Yours, and those shared with the lab."), list];
}
