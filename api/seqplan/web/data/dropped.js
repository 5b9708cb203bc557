// From a drop or a file dialog to a list of `{file, path}`.

const TABLE = /\.(csv|tsv|txt|xlsx?|ods|h5ad)(\.gz)?$/i;
const SHEET = /^(?!.*count).*(samples|sheet|meta|coldata|design|pheno|clinical)[^/]*$/i;
const SYSTEM_FILE = /(^|\/)(\.|~\$|Thumbs\.db$|desktop\.ini$)/;

const isSheet = ({ name }) => TABLE.test(name) && SHEET.test(name);

export function chosenFiles(files) {
  return [...files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));
}

export async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return chosenFiles(transfer.files);
  return (await Promise.all(entries.map(filesIn))).flat();
}

/** The one file among several that is named like a sample sheet, if there is just one. */
export function likelySheet(files) {
  const sheets = files.filter(({ file }) => isSheet(file));
  return files.length > 1 && sheets.length === 1 ? sheets[0] : null;
}

async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, path: entry.fullPath.slice(1) }];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return found;
    found.push(...(await Promise.all(some.map(filesIn))).flat());
  }
}

/** Of a counting program's files, keep the counts that most samples have, and any sheet. */
export function usefulFiles(files, countEndings) {
  const visible = files.filter(({ path }) => !SYSTEM_FILE.test(path));
  const counts = countEndings
    .map((ending) => visible.filter(({ path }) => path.replace(/\.gz$/, "").endsWith(ending)))
    .reduce((most, kind) => (kind.length > most.length ? kind : most));
  const isWanted = (entry) => {
    const depth = entry.path.split("/").length;
    const mayBeSheet = depth === 1 ? TABLE.test(entry.path) : depth === 2 && isSheet(entry.file);
    return !counts.length || counts.includes(entry) || mayBeSheet;
  };
  const byPath = (a, b) => a.path.localeCompare(b.path, "en", { numeric: true });
  return visible.filter(isWanted).sort(byPath);
}
