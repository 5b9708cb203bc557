// Calls to the public API. Leaving a page ends its calls and pauses with an AbortError.

import { h } from "./dom.js";
import { fromJson, toJson } from "./json.js";
import { queryOf } from "./link.js";
import { session, signOut } from "./session.js";

const AWAY = [0, 502, 503, 504]; // 0 stands for no answer at all
const UNREACHABLE = "The server cannot be reached.";

let visit = new AbortController();

export class ApiError extends Error {
  constructor(status, text) {
    const problem = text.startsWith("{") ? JSON.parse(text) : {};
    super(problem.detail ?? (status ? `The server answered with error ${status}.` : UNREACHABLE));
    this.status = status;
    this.errors = problem.errors ?? [];
  }
}

export const isAbort = (error) => error?.name === "AbortError";

/** End the work of the present page, and return the signal of the next one. */
export function leavePage() {
  visit.abort();
  visit = new AbortController();
  showConnection("");
  return visit.signal;
}

export function pause(milliseconds) {
  const { signal } = visit;
  return new Promise((resolve, reject) => {
    setTimeout(() => (signal.aborted ? reject(signal.reason) : resolve()), milliseconds);
  });
}

/** A listener that runs `task` after a pause. `task` can ask whether it is still the latest. */
export function whenTypingStops(task) {
  let latest = 0;
  return async () => {
    const turn = ++latest;
    await pause(400);
    if (turn === latest) await task(() => turn === latest);
  };
}

export const api = {
  get: (path, query) => json(patiently("GET", query ? `${path}?${queryOf(query)}` : path)),
  /** A POST that is safe to repeat, and so waits for a server that is away. */
  ask: (path, body, headers) => json(patiently("POST", path, body, headers)),
  post: (path, body) => json(send("POST", path, body)),
  put: (path, body) => json(send("PUT", path, body)),
  patch: (path, body) => json(send("PATCH", path, body)),
  delete: (path) => send("DELETE", path),
  blob: async (path) => (await patiently("GET", path)).body,
  download,
  upload,
};

const json = async (answer) => fromJson(await (await answer).body.text());

async function patiently(...request) {
  for (let delay = 500; ; delay = Math.min(2 * delay, 4000)) {
    try {
      return await send(...request);
    } catch (error) {
      if (!AWAY.includes(error.status)) throw error;
      showConnection(`${error.message} Trying again…`);
      await pause(delay);
    }
  }
}

async function send(method, path, content, headers = {}) {
  const { signal } = visit;
  let response, body;
  try {
    response = await fetch(`v1${path}`, {
      method,
      signal,
      headers: { Authorization: `Bearer ${session.token}`, ...headers },
      body: typeof content === "object" ? toJson(content) : content,
    });
    body = await response.blob();
  } catch {
    signal.throwIfAborted();
    throw new ApiError(0, "");
  }
  if (!AWAY.includes(response.status)) showConnection("");
  if (!response.ok) throw refusal(response.status, await body.text());
  return { headers: response.headers, body };
}

function refusal(status, text) {
  if (status === 401) signOut("That token is not valid. It may be mistyped, or revoked.");
  return new ApiError(status, text);
}

/** Save a file under the name that the server gives it. A plain link could not send the token. */
async function download(path) {
  const { headers, body } = await patiently("GET", path);
  const disposition = headers.get("Content-Disposition");
  const name = /filename\*=UTF-8''(.+)/.exec(disposition) ?? /filename="(.+?)"/.exec(disposition);
  saveAs(decodeURIComponent(name[1]), body);
}

export function saveAs(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Post a form, telling `onProgress` the share that is sent, which fetch cannot do. */
function upload(path, form, onProgress) {
  const { signal } = visit;
  const request = new XMLHttpRequest();
  return new Promise((resolve, reject) => {
    request.open("POST", `v1${path}`);
    request.setRequestHeader("Authorization", `Bearer ${session.token}`);
    request.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    request.onloadend = () => {
      if (signal.aborted) reject(signal.reason);
      else if ([200, 201].includes(request.status)) resolve(JSON.parse(request.responseText));
      else reject(refusal(request.status, request.responseText));
    };
    signal.addEventListener("abort", () => request.abort());
    request.send(form);
  });
}

function showConnection(message) {
  const banner = document.getElementById("connection");
  if (banner.textContent !== message) banner.textContent = message;
}
