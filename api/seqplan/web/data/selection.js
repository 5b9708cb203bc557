// The files that are to be sent: which a new one joins, and which it replaces.

import { api } from "../lib/api.js";
import { mistake } from "../lib/errors.js";
import { counted } from "../lib/format.js";

const COMPARED_BYTES = 2 ** 20;

export class Selection {
  counts = [];
  sheet = [];
  #tried = false;

  /** Take files for a role. Return a sentence for each that was replaced or left out. */
  async add(role, given) {
    if (role === "sheet" && given.length === 1) return this.#replace("sheet", given);
    // One table that was sent, and is followed by another, has been corrected.
    const superseded = this.#tried && this.counts.length === 1;
    const all = [...this.counts, ...given.sort(byPath)];
    const { roles } = await api.ask("/datasets/files", { names: all.map(({ path }) => path) });
    const useful = given.filter((_, n) => roles[this.counts.length + n]);
    const named = all[roles.indexOf("sheet")];
    const isWelcome = given.includes(named)
      ? this.#tried || this.sheet.every(({ path }) => path === named.path)
      : !superseded && !this.sheet.length;
    const sheet = named && isWelcome ? [named] : [];
    const counts = useful.filter((entry) => !sheet.includes(entry));
    const others = given.length - useful.length;
    return [
      ...(sheet.length ? this.makeSheet(named) : []),
      ...(superseded && counts.length ? this.#replace("counts", counts) : await this.#join(counts)),
      ...(others ? [`Left out ${counted(others, "other file")}, with no counts.`] : []),
    ];
  }

  makeSheet(entry) {
    this.remove("counts", [entry]);
    return this.#replace("sheet", [entry]);
  }

  remove(role, entries) {
    this[role] = this[role].filter((entry) => !entries.includes(entry));
    this.#tried &&= role === "sheet";
  }

  /** Different files of one name, such as two `quant.sf`. Each needs its `sample`. */
  namesakes() {
    const groups = Map.groupBy(this.counts, ({ path }) => path).values();
    return [...groups].filter((group) => group.length > 1).flat();
  }

  /** The files as they now are on the disk, as a form to send. */
  async asForm() {
    const namesakes = this.namesakes();
    const samples = new Set(namesakes.map(({ sample }) => sample?.trim()).filter(Boolean));
    if (samples.size < namesakes.length) {
      const message = "Some files have the same name. Name the sample of each, or remove one.";
      throw mistake("counts", message);
    }
    const form = new FormData();
    for (const role of ["counts", "sheet"]) {
      for (const entry of this[role]) {
        const own = namesakes.includes(entry) && `${entry.sample.trim()}/${entry.file.name}`;
        form.append(role, await current(role, entry), own || entry.path);
      }
    }
    this.#tried = true;
    return form;
  }

  #replace(role, entries) {
    const [before] = this[role];
    this[role] = entries;
    this.#tried &&= role === "sheet";
    return before ? [`The earlier ${before.path} was replaced.`] : [];
  }

  /** A file that is chosen again, as it was or corrected, keeps its place. */
  async #join(entries) {
    const sameName = Map.groupBy(this.counts, ({ file }) => file.name);
    let again = 0;
    for (const entry of entries) {
      const isAlike = ({ path }) => entry.path === path || entry.path === entry.file.name;
      const earlier = await earlierSelf(entry, sameName.get(entry.file.name)?.filter(isAlike));
      if (earlier) Object.assign(earlier, { file: entry.file, reopen: entry.reopen });
      else this.counts.push(entry);
      again += Boolean(earlier);
    }
    return again ? [`${counted(again, "file")} chosen again, in place of the earlier.`] : [];
  }
}

const byPath = (a, b) => a.path.localeCompare(b.path, "en", { numeric: true });

/** Null if the file has changed since it was chosen: a browser then refuses to read it. */
function startOf(file, length) {
  const start = file.slice(0, length);
  return start.text().catch(() => null);
}

async function earlierSelf({ file }, candidates = []) {
  const start = candidates.length && (await startOf(file, COMPARED_BYTES));
  const changed = [];
  for (const other of candidates) {
    const otherStart = await startOf(other.file, COMPARED_BYTES);
    if (otherStart === start && other.file.size === file.size) return other;
    if (otherStart === null) changed.push(other);
  }
  return changed.length === 1 ? changed[0] : null;
}

async function current(role, entry) {
  entry.file = (await entry.reopen?.().catch(() => null)) ?? entry.file;
  if ((await startOf(entry.file, 1)) !== null) return entry.file;
  const reason = "has been changed or moved since you chose it";
  throw mistake(role, `${entry.path} ${reason}. Choose it again, and the new one takes its place.`);
}
