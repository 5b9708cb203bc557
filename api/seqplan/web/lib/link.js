// A view is a link: what is chosen on a page is kept in its address, for Reload, Back and sharing.

const lastQueries = new Map();

/** The address as its path and its query. */
export function address() {
  const [path, ...query] = location.hash.slice(1).split("?");
  return { path, query: new URLSearchParams(query.join("?")) };
}

/** `values` join `query`. A list repeats its name, and null or "" takes a name out. */
export function queryOf(values, query = "") {
  const joined = new URLSearchParams(query);
  for (const [name, value] of Object.entries(values)) {
    joined.delete(name);
    for (const each of [value].flat()) if (each != null && each !== "") joined.append(name, each);
  }
  return joined;
}

export const linkTo = (path, query) => `#${path}${query?.size ? `?${query}` : ""}`;

/** Change these names in the address. The page stays, and Back gets no further step. */
export function keepInLink(values) {
  const { path, query } = address();
  lastQueries.set(path, queryOf(values, query));
  history.replaceState(null, "", linkTo(path, lastQueries.get(path)));
}

/** What was last kept at a path, for a step that is left by Back and entered again. */
export const lastKeptAt = (path) => lastQueries.get(path) ?? new URLSearchParams();

/** Set these controls, given by name, from the address, and keep it in step with them. */
export function linkControls(controls) {
  const { query } = address();
  for (const [name, control] of Object.entries(controls)) {
    const offered = control.options && [...control.options].map(({ value }) => value);
    if (query.has(name) && (offered?.includes(query.get(name)) ?? true)) {
      control.value = query.get(name);
    }
    control.addEventListener("input", () => keepInLink({ [name]: control.value }));
  }
}

addEventListener("sessionchange", () => lastQueries.clear());
