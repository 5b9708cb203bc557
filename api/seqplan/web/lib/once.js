// A double click, or a held key, acts once. Its first press may have put another control in place.

const ACTIONS = "a, button, summary, .button";

function ignore(event) {
  if (!event.target.closest?.(ACTIONS)) return;
  event.preventDefault();
  event.stopPropagation();
}

export function actOnce() {
  const first = { capture: true };
  addEventListener("click", (event) => event.detail > 1 && ignore(event), first);
  addEventListener("keydown", (e) => e.repeat && e.key === "Enter" && ignore(e), first);
}
