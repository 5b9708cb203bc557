// From a drop or a file dialog to a list of `{file, path}`.

// What counting programs write among their logs, in order of preference.
const OUTPUTS = [
  /quant\.genes\.sf(\.gz)?$/,
  /quant\.sf(\.gz)?$/,
  /abundance\.tsv(\.gz)?$/,
  /\.genes\.results(\.gz)?$/,
  /ReadsPerGene\.out\.tab(\.gz)?$/,
];
const SHEET = /^(?!.*count).*(samples|sheet|meta|coldata|design|pheno|clinical)[^/]*$/i;
const SYSTEM_FILE = /(^|\/)(\.|~\$|Thumbs\.db$|desktop\.ini$)/;

export function chosenFiles(files) {
  return useful([...files].map((file) => ({ file, path: file.webkitRelativePath || file.name })));
}

export async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return chosenFiles(transfer.files);
  return useful((await Promise.all(entries.map(filesIn))).flat());
}

/** The one file among several that is named like a sample sheet, if there is just one. */
export function likelySheet(files) {
  const sheets = files.filter(({ file }) => SHEET.test(file.name));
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

/** Of a folder written by a counting program, keep the counts and any sheet at its top. */
function useful(files) {
  const visible = files.filter(({ path }) => !SYSTEM_FILE.test(path));
  const output = OUTPUTS.find((pattern) => visible.some(({ path }) => pattern.test(path)));
  const isWanted = ({ file, path }) => {
    const depth = path.split("/").length;
    return !output || depth === 1 || output.test(path) || (depth === 2 && SHEET.test(file.name));
  };
  const byPath = (a, b) => a.path.localeCompare(b.path, "en", { numeric: true });
  return visible.filter(isWanted).sort(byPath);
}
