// Who is signed in. The token stays in this browser, for all its tabs, until its user signs out.

const KEY = "seqplan.token";

export const session = { token: localStorage.getItem(KEY), user: null, farewell: "" };

export const mayChange = ({ owner }) => session.user.admin || session.user.name === owner;

export function signIn(token) {
  setToken(token);
  dispatchEvent(new Event("sessionchange"));
}

export function signOut(farewell = "") {
  setToken(null, farewell);
  dispatchEvent(new Event("sessionchange"));
}

/** Sign in from `/#token=…`, and take the token out of the address. */
export function takeTokenFromLink() {
  if (!location.hash.startsWith("#token=")) return;
  setToken(tokenIn(location.hash));
  history.replaceState(null, "", "#/");
}

/** People paste the whole link as often as the token. A header cannot hold other characters. */
export const tokenIn = (text) =>
  text
    .split("#token=")
    .at(-1)
    .trim()
    .replace(/[^ -~]/g, "?");

/** Follow what other tabs do, also to a page that the browser had put aside. */
export function followOtherTabs() {
  function catchUp() {
    const token = localStorage.getItem(KEY);
    if (token === session.token) return;
    Object.assign(session, { token, user: null, farewell: "" });
    dispatchEvent(new Event("sessionchange"));
  }
  for (const type of ["storage", "pageshow"]) addEventListener(type, catchUp);
}

function setToken(token, farewell = "") {
  Object.assign(session, { token, user: null, farewell });
  if (token) localStorage.setItem(KEY, token);
  else localStorage.removeItem(KEY);
}
