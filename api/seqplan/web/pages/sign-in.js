import { form, submitButton } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { field, input } from "../lib/fields.js";
import { session, signIn, signOut, tokenIn } from "../lib/session.js";
import { notice } from "../lib/states.js";

export function signInPage() {
  const box = input("", { type: "password", autocomplete: "current-password" });

  function submit() {
    const token = tokenIn(box.value);
    if (token) signIn(token);
    else signOut("Paste your token or your sign-in link first.");
  }

  return h(
    ".card.sign-in",
    h("h1", "Sign in"),
    h("p.muted", "Find how many samples, how many reads and which classifier your study needs."),
    session.farewell && notice("error", session.farewell),
    form(
      submit,
      field("token", "Token or sign-in link", box, "Whoever runs your lab’s seqplan can make one."),
      submitButton("Sign in"),
    ),
  );
}
