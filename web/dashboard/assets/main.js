// Polls the service, and wires up the controls.

import { call, hasToken, Refusal, useToken } from "./api.js";
import { byId, inputById, setTexts } from "./dom.js";
import { bytes, count, duration, plural, words } from "./format.js";
import { showHosts, showPages, showStats } from "./panels.js";
import { askWhy } from "./why.js";

const POLL_MS = 500;
const RETRY_MS = 2000;
const ROWS = 8;
const HOLD_MS = 3000;
const STATE_TINTS = {
  running: "green",
  watching: "green",
  paused: "amber",
  stopping: "amber",
  stopped: "grey",
};

let paused = false;
let polls = 0;
let holdPagesUntil = 0;

/** @param {string} label @param {string} tint */
function showState(label, tint) {
  setTexts({ state: label });
  byId("state").className = `pill ${tint}`;
}

/** @param {string} message Empty when all is well. */
function showProblem(message) {
  setTexts({ problem: message });
  byId("problem").hidden = !message;
}

/** @param {Stats} stats */
function showHeader({ crawl, pages, dedup, version }) {
  paused = crawl?.state === "paused";
  showState(crawl ? words(crawl.state) : "Serving", crawl ? STATE_TINTS[crawl.state] : "green");
  const elapsed = crawl?.elapsed_seconds;
  const facts = crawl
    ? [
        elapsed ? duration(Math.floor(elapsed)) : "",
        plural(crawl.hosts, "host"),
        `${bytes(crawl.bytes)} received`,
      ]
    : [`${bytes(dedup.memory_bytes)} in memory`];
  setTexts({
    summary: facts.filter(Boolean).join(" · "),
    pause: paused ? "Resume" : "Pause",
    version: `Forager ${version}`,
  });
  // Only a crawl in the service's own process reports its time, and only that one can be steered.
  byId("pause").hidden = typeof elapsed !== "number" || crawl?.state === "stopping";
  document.title = `${crawl ? plural(pages.fetched, "page") : `${count(dedup.keys)} keys`} · Forager`;
}

async function refresh() {
  /** @type {Stats} */
  const stats = await call("stats");
  byId("board").hidden = false;
  showHeader(stats);
  showStats(stats, performance.now() / 1000);
  // Lists change more slowly than figures, so that they can be read.
  if (!stats.crawl || polls++ % 4 !== 0) return;
  const [{ hosts }, { pages }] = await Promise.all([
    call(`v1/hosts?order=busiest&limit=${ROWS}`),
    call(`v1/pages?order=newest&limit=${ROWS}`),
  ]);
  showHosts(hosts, stats.crawl.hosts);
  if (performance.now() >= holdPagesUntil) showPages(pages);
}

function askForToken() {
  showState("Locked", "grey");
  showProblem("");
  setTexts({ "login-problem": hasToken() ? "That is not the token." : "" });
  byId("board").hidden = byId("pause").hidden = true;
  byId("login").hidden = false;
  inputById("token").select();
}

async function poll() {
  try {
    await refresh();
    showProblem("");
    setTimeout(poll, POLL_MS);
  } catch (error) {
    if (error instanceof Refusal && error.status === 401) return askForToken();
    showState(error instanceof Refusal ? "Error" : "Offline", "red");
    showProblem(
      error instanceof Refusal
        ? error.message
        : "Forager has stopped or is out of reach. These are its last figures.",
    );
    byId("pause").hidden = true;
    setTimeout(poll, RETRY_MS);
  }
}

byId("login").addEventListener("submit", (event) => {
  event.preventDefault();
  useToken(inputById("token").value.trim());
  byId("login").hidden = true;
  poll();
});

byId("pause").addEventListener("click", () => {
  call(paused ? "v1/resume" : "v1/pause", "POST").catch((error) => showProblem(error.message));
});

byId("why").addEventListener("submit", (event) => {
  event.preventDefault();
  askWhy(inputById("why-url").value);
});

// The list stands still while someone is picking from it.
for (const type of ["pointermove", "pointerdown", "focusin"])
  byId("pages").addEventListener(type, () => (holdPagesUntil = performance.now() + HOLD_MS));

byId("pages").addEventListener("click", async ({ target }) => {
  const url = target instanceof Element && target.closest("button")?.dataset.url;
  if (!url) return;
  inputById("why-url").value = url;
  await askWhy(url);
  byId("why").parentElement?.scrollIntoView({ block: "nearest" });
});

const example = `curl ${new URL("v1/sets/seen/add", location.href)} -d https://example.com/`;
setTexts({ "first-use": hasToken() ? `${example} -H "Authorization: Bearer $FORAGER_TOKEN"` : example });
poll();
