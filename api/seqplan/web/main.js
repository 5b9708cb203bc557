// Chooses the page for the address, and keeps the masthead in step.

import { api, isAbort, leavePage } from "./lib/api.js";
import { button } from "./lib/controls.js";
import { fill, h } from "./lib/dom.js";
import { address } from "./lib/link.js";
import { actOnce } from "./lib/once.js";
import { followOtherTabs, session, signOut, takeTokenFromLink } from "./lib/session.js";
import { empty, failed, loading } from "./lib/states.js";
import { datasetPage } from "./pages/dataset.js";
import { datasetsPage } from "./pages/datasets.js";
import { homePage } from "./pages/home.js";
import { jobPage } from "./pages/job.js";
import { jobsPage } from "./pages/jobs.js";
import { modelPage } from "./pages/model.js";
import { predictPage } from "./pages/predict.js";
import { presetsPage } from "./pages/presets.js";
import { signInPage } from "./pages/sign-in.js";
import { copiedStudyPage, datasetStudyPage, presetStudyPage } from "./pages/study.js";
import { uploadPage } from "./pages/upload.js";

// A page is called with the groups of its pattern, and then the query.
const ROUTES = [
  [/^\/?$/, homePage],
  [/^\/(plan|compare|fit)$/, uploadPage],
  [/^\/(plan|compare|fit|copy\/\w+)\/(\w+)$/, datasetPage],
  [/^\/(plan|compare|fit|copy\/\w+)\/(\w+)\/study$/, datasetStudyPage],
  [/^\/simulate$/, presetsPage],
  [/^\/simulate\/([\w-]+)$/, presetStudyPage],
  [/^\/copy\/(\w+)$/, copiedStudyPage],
  [/^\/jobs$/, jobsPage],
  [/^\/jobs\/(\w+)$/, jobPage],
  [/^\/jobs\/(\w+)\/model$/, modelPage],
  [/^\/predict$/, predictPage],
  [/^\/datasets$/, datasetsPage],
];

const main = document.getElementById("page");

async function pageAt(path, query) {
  if (!session.token) return signInPage();
  session.user ??= await api.get("/me");
  for (const [pattern, page] of ROUTES) {
    const match = pattern.exec(path);
    if (match) return page(...match.slice(1), query);
  }
  return empty("There is no such page", "The address may be incomplete.", "h1");
}

function updateMasthead(path) {
  const navigation = document.getElementById("navigation");
  const section = /^\/(jobs|datasets)/.exec(path)?.[0] ?? "/";
  navigation.hidden = !session.user;
  for (const link of navigation.children) {
    link.ariaCurrent = link.hash === `#${section}` ? "page" : null;
  }
  fill(
    document.getElementById("account"),
    session.user && [
      h("span.muted", session.user.name),
      button("Sign out", () => signOut(), "quiet"),
    ],
  );
}

async function show() {
  const visit = leavePage();
  takeTokenFromLink();
  const { path, query } = address();
  fill(main, loading());
  const content = await pageAt(path, query).catch((error) => failed(error, show, "h1"));
  if (visit.aborted) return;
  fill(main, content);
  updateMasthead(path);
  const heading = main.querySelector("h1");
  document.title = `${heading.textContent} · seqplan`;
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
  scrollTo(0, 0);
}

addEventListener("hashchange", show);
addEventListener("sessionchange", show);
addEventListener("unhandledrejection", (event) => isAbort(event.reason) && event.preventDefault());
// A file that misses its drop zone would otherwise replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}
actOnce();
followOtherTabs();
show();
