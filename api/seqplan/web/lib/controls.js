// Buttons, folds and dialogs.

import { isAbort } from "./api.js";
import { h, newId } from "./dom.js";

/** A button that shows that it is busy until `action` ends, and reports what goes wrong. */
export function button(label, action, ...classes) {
  const onclick = () => whileBusy(element, action);
  const element = h(["button.button", ...classes].join("."), { type: "button", onclick }, label);
  return element;
}

/** A form whose submit button behaves likewise. */
export function form(action, ...content) {
  function onsubmit(event) {
    event.preventDefault();
    whileBusy(event.target.querySelector("[type=submit]"), action);
  }
  return h("form", { onsubmit, novalidate: true }, content);
}

export const submitButton = (label) => h("button.button.primary", { type: "submit" }, label);

export const fold = (title, ...content) => h("details.fold", h("summary", title), h("", content));

/** Open a modal dialog. It leaves the page when it closes, or when the page changes. */
export function dialog(title, ...content) {
  const id = newId();
  const element = h("dialog", { "aria-labelledby": id }, h("h2", { id }, title), content);
  element.addEventListener("close", () => element.remove());
  document.getElementById("page").append(element);
  element.showModal();
  return element;
}

export function dialogButtons(closeLabel, ...others) {
  const onclick = (event) => event.target.closest("dialog").close();
  return h(".row.end", h("button.button", { type: "button", onclick }, closeLabel), others);
}

export function confirmDeletion(kind, name, consequence, remove) {
  const removeAndClose = () => remove().finally(() => box.close());
  const box = dialog(
    `Delete this ${kind}?`,
    h("p", h("strong", name), ` will be removed for good. ${consequence}`),
    dialogButtons("Keep it", button(`Delete the ${kind}`, removeAndClose, "danger")),
  );
}

/** Run `action`, and say in a dialog what goes wrong. */
export async function reporting(action) {
  try {
    await action();
  } catch (error) {
    if (isAbort(error) || error.status === 401) return;
    dialog("That did not work", h("p", error.message), dialogButtons("Close"));
  }
}

// Not `disabled`, which would take the keyboard's focus away.
async function whileBusy(element, action) {
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  await reporting(action);
  element.ariaBusy = null;
}
