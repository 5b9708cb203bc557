// Costs and targets are no part of a spec, so this browser keeps them until the job has finished.

const keyOf = (id) => `seqplan.advice.${id}`;
const entryOf = (id) => JSON.parse(localStorage.getItem(keyOf(id)));

/** `due` says that the advice has yet to be asked for. */
export function rememberRequest(id, request, { due }) {
  localStorage.setItem(keyOf(id), JSON.stringify({ request, due }));
}

export const rememberedRequest = (id) => entryOf(id)?.request;
export const isDue = (id) => Boolean(entryOf(id)?.due);
export const forgetRequest = (id) => localStorage.removeItem(keyOf(id));
