// Draws each card from the service's answers.

import { Rate, Trend } from "./charts.js";
import { byId, element, setBars, setRows, setStack, setTexts, setWidth } from "./dom.js";
import { bytes, compact, count, duration, percent, plural, rate, share, words } from "./format.js";

const SETS_SHOWN = 20;

const workRate = new Rate();
const repeatRate = new Rate();
const workTrend = new Trend("rate-chart", [{ label: "Per second", tint: "green" }], compact);
const levelTrend = new Trend("level-chart", [{ label: "URLs", tint: "blue" }], compact);
const repeatTrend = new Trend("repeats-chart", [{ label: "Per second", tint: "violet" }], compact);
const errorTrend = new Trend(
  "error-chart",
  [
    { label: "Measured", tint: "amber" },
    { label: "Predicted", tint: "soft", dashed: true },
  ],
  percent,
  0.0001,
);

/** Every URL that is in the queue or has been through it. @param {Stats["pages"]} pages */
const admitted = (pages) => Object.values(pages).reduce((sum, value) => sum + value);

/** A process knows only its own requests. @param {Crawl} crawl */
function inFlight({ in_flight, nodes }) {
  return in_flight === null ? "" : `, ${count(in_flight)} in flight${nodes.length > 0 ? " here" : ""}`;
}

/** @param {Stats} stats @param {Dedup} dedup @param {number} time */
function showTrends({ crawl, pages, revisit, sets }, dedup, time) {
  const visits = pages.fetched + revisit.changed + revisit.unchanged;
  const work = workRate.add(time, crawl ? visits : dedup.checked);
  const repeats = repeatRate.add(time, dedup.duplicates);
  const level = crawl ? pages.queued : dedup.keys;
  if (work !== null) workTrend.add(time, work);
  if (repeats !== null) repeatTrend.add(time, repeats);
  levelTrend.add(time, level);
  errorTrend.add(time, dedup.filter.measured_fpr, dedup.filter.predicted_fpr);
  setTexts({
    "rate-title": crawl ? "Pages per second" : "Checks per second",
    rate: work === null ? "–" : rate(work),
    "rate-note": crawl
      ? `${count(pages.fetched)} fetched, ${count(pages.failed)} failed`
      : `${count(dedup.checked)} in all`,
    "level-title": crawl ? "Queue" : "Keys held",
    level: count(level),
    "level-note": crawl
      ? `URLs${inFlight(crawl)}`
      : `in ${plural(sets.length, "set")}${pages.fetched > 0 ? " and the crawl" : ""}`,
    repeats: repeats === null ? "–" : rate(repeats),
    "repeats-note": `${count(dedup.duplicates)} in all, ${percent(share(dedup.duplicates, dedup.checked))} of checks`,
    rescued: count(dedup.false_positives),
    measured: `Measured so far ${percent(dedup.filter.measured_fpr)}`,
    predicted: `Predicted now ${percent(dedup.filter.predicted_fpr)}`,
  });
}

/** @param {Stats} stats @param {Dedup} dedup */
function showFunnel({ crawl, pages }, dedup) {
  /** @type {[string, number, string][]} */
  const steps = crawl
    ? [
        ["Links found", crawl.links, "violet"],
        ["Checked, with seeds and sitemaps", dedup.checked, "violet"],
        ["New URLs", dedup.new, "blue"],
        ["Queued for fetching", admitted(pages), "blue"],
        ["Pages fetched", pages.fetched, "green"],
      ]
    : [
        ["Checked", dedup.checked, "violet"],
        ["Duplicates", dedup.duplicates, "violet"],
        ["New", dedup.new, "blue"],
        ["Still held", dedup.keys, "green"],
      ];
  const widest = Math.max(...steps.map(([, value]) => value));
  setTexts({ "funnel-title": crawl ? "From links to pages" : "From checks to keys" });
  setBars(
    "funnel",
    steps.map(([label, value, tint]) => ({
      label,
      value: count(value),
      fraction: share(value, widest),
      tint,
    })),
  );
}

/** @param {Dedup} dedup */
function showSeenSet({ answered_by: tiers, checked, filter }) {
  /** @param {string} name @param {number} answers @param {string} tint */
  const tier = (name, answers, tint) => {
    const fraction = share(answers, checked);
    return { label: `${name} ${percent(fraction)}`, fraction, tint };
  };
  setStack("tiers", [
    tier("Cache", tiers.cache, "blue"),
    tier("Filter", tiers.filter, "green"),
    tier("Store", tiers.store, "amber"),
  ]);
  setTexts({ "filter-note": `${bytes(filter.bytes)} for ${compact(filter.items)} keys` });
  setBars(
    "stages",
    filter.by_stage.map((stage, index) => ({
      label: `Stage ${index + 1}`,
      value: `${percent(stage.fill)} of ${compact(stage.capacity)} · ${bytes(stage.bytes)}`,
      fraction: stage.fill,
    })),
  );
}

/** @param {Stats} stats */
function showOutcomes({ pages, revisit: { changed, unchanged, gone, due } }) {
  /** @param {string} name @param {number} urls @param {string} tint */
  const outcome = (name, urls, tint) => ({
    label: `${name} ${compact(urls)}`,
    fraction: share(urls, admitted(pages)),
    tint,
  });
  setStack("outcomes", [
    outcome("Fetched", pages.fetched, "green"),
    outcome("Redirected", pages.redirected, "blue"),
    outcome("Failed", pages.failed, "red"),
  ]);
  const revisits = Object.entries({ changed, unchanged, gone, due }).filter(([, urls]) => urls > 0);
  const found = revisits.map(([name, urls]) => `${count(urls)} ${name}`).join(", ");
  setTexts({ revisits: found && `Revisits: ${found}` });
}

/** @param {Record<string, number>} skipped */
function showSkipped(skipped) {
  const reasons = Object.entries(skipped).filter(([, value]) => value > 0);
  reasons.sort(([, a], [, b]) => b - a);
  setTexts({ "skipped-note": count(reasons.reduce((sum, [, value]) => sum + value, 0)) });
  setBars(
    "skipped",
    reasons.map(([name, value]) => ({
      label: words(name),
      value: count(value),
      fraction: value / reasons[0][1],
    })),
  );
}

/** @param {(Node | string)[]} name @param {string[]} figures */
function tableRow(name, figures) {
  const first = element("td", "text", ...name);
  first.title = name.map((part) => (typeof part === "string" ? part : part.textContent)).join(": ");
  return element("tr", "", first, ...figures.map((figure) => element("td", "", figure)));
}

/** @param {Stats} stats */
function showSets({ crawl, sets }) {
  byId("sets-card").hidden = crawl !== null && sets.length === 0;
  byId("sets-table").hidden = sets.length === 0;
  byId("no-sets").hidden = sets.length > 0;
  setTexts({ "sets-note": sets.length > SETS_SHOWN ? `the largest of ${count(sets.length)}` : "" });
  const largest = [...sets].sort((a, b) => b.keys - a.keys).slice(0, SETS_SHOWN);
  setRows(
    "sets",
    largest.map((set) => {
      const life = set.forget_after_seconds === null ? "never" : duration(set.forget_after_seconds);
      return tableRow([set.name], [count(set.keys), count(set.duplicates), bytes(set.memory_bytes), life]);
    }),
  );
}

/** @param {ClusterNode} node */
function nodeRow({ name, alive, idle, shards, fetched, archive_bytes }) {
  const row = tableRow([name], [count(shards), count(fetched), bytes(archive_bytes)]);
  const activity = idle ? ["Idle", "blue"] : ["Working", "green"];
  const [state, tint] = alive ? activity : ["Stopped", "grey"];
  row.children[0].after(element("td", "", element("span", `pill ${tint}`, state)));
  return row;
}

/** @param {ClusterNode[]} nodes */
function showNodes(nodes) {
  byId("nodes-card").hidden = nodes.length === 0;
  const running = nodes.filter((node) => node.alive).length;
  setTexts({ "nodes-note": `${count(running)} of ${count(nodes.length)} running` });
  setRows("nodes", nodes.map(nodeRow));
}

/** @param {Stats} stats @param {number} time In seconds. */
export function showStats(stats, time) {
  // The charts follow what can move: the crawl or, once it has stopped, the sets.
  const charted =
    stats.crawl?.state === "stopped" && stats.sets.length > 0 ? { ...stats, crawl: null } : stats;
  const dedup = charted.crawl?.dedup ?? stats.dedup;
  for (const card of document.querySelectorAll("[data-needs=crawl]"))
    card.toggleAttribute("hidden", !stats.crawl);
  showTrends(charted, dedup, time);
  showFunnel(charted, dedup);
  showSeenSet(dedup);
  showOutcomes(stats);
  showSkipped(stats.skipped);
  showNodes(stats.crawl?.nodes ?? []);
  showSets(stats);
}

/** @param {Host} host */
function pace({ live }) {
  if (!live) return "–";
  return live.set_aside ? "set aside" : duration(live.delay_seconds);
}

/** @param {Host} host */
function hostRow(host) {
  const name = host.error ? [host.name, element("span", "bad", host.error)] : [host.name];
  const row = tableRow(name, [count(host.fetched), count(host.queued), count(host.failed), pace(host)]);
  const bar = element("i", "green");
  setWidth(bar, 1 - share(host.queued, host.fetched + host.failed + host.queued));
  row.children[0].after(element("td", "progress", element("div", "stack", bar)));
  return row;
}

/** @param {Host[]} hosts @param {number} total */
export function showHosts(hosts, total) {
  setTexts({ "hosts-note": total > hosts.length ? `the busiest of ${count(total)}` : "" });
  // By name, since hosts that run neck and neck would swap rows all the time.
  hosts.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  setRows("hosts", hosts.map(hostRow));
}

/** @param {Page[]} pages */
export function showPages(pages) {
  setRows(
    "pages",
    pages.map((page) => {
      const tint = { 2: "green", 3: "blue" }[Math.floor(page.status / 100)] ?? "red";
      const button = element(
        "button",
        "",
        element("span", `pill ${tint}`, String(page.status || "–")),
        element(
          "span",
          "title",
          page.title || page.error || (page.location ? `Leads to ${page.location}` : page.content_type),
        ),
        element("span", "note", page.url),
      );
      button.dataset.url = page.url;
      return element("li", "", button);
    }),
  );
}
