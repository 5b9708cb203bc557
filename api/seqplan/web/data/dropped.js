// From a drop or a file dialog to a list of `{file, path}`. A drop can also `reopen()` its files.

export function chosenFiles(files) {
  return [...files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));
}

export async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (entries.some((entry) => entry.isDirectory)) {
    return (await Promise.all(entries.map(filesIn))).flat();
  }
  return chosenFiles(transfer.files).map((each, n) => ({ ...each, reopen: opener(entries[n]) }));
}

const opener = (entry) => entry && (() => new Promise((...settle) => entry.file(...settle)));

async function filesIn(entry) {
  if (entry.isFile) {
    const reopen = opener(entry);
    return [{ file: await reopen(), path: entry.fullPath.slice(1), reopen }];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return found;
    found.push(...(await Promise.all(some.map(filesIn))).flat());
  }
}
