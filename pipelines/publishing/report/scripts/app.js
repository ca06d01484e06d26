// Shows the view that the address names. A view gives { title, choices, content }.

import { aboutView } from "report/about.js";
import { Address } from "report/address.js";
import { claimsView } from "report/claims.js";
import { compareView } from "report/compare.js";
import { data, loadCore } from "report/data.js";
import { digestView } from "report/digest.js";
import { alertBox, element } from "report/elements.js";
import { leaderboardView } from "report/leaderboard.js";
import { modelView } from "report/model.js";
import { progressView } from "report/progress.js";
import { resultView } from "report/result.js";
import { day, listed } from "report/words.js";

let shownPlace = null;
let latestAddress = null;

async function viewOf(address) {
  const views = new Map([
    ["compare", compareView],
    ["leaderboard", leaderboardView],
    ["result", resultView],
    ["progress", progressView],
    ["digest", digestView],
    ["claims", claimsView],
    ["about", aboutView],
    ["model", modelView],
  ]);
  if (!views.has(address.view)) {
    address.problems.push(`This report has no view “${address.view.slice(0, 80)}”, so it opens at the start.`);
    address.view = "compare";
  }
  const view = await views.get(address.view)(address);
  for (const name of address.unread())
    address.problems.push(`This view has no choice “${name.slice(0, 80)}”, so it is left out.`);
  return view;
}

async function show() {
  const address = (latestAddress = new Address(location.hash));
  const { title, choices = [], content } = await viewOf(address);
  if (address !== latestAddress) return;

  const focused = document.activeElement.id;
  const stale =
    data.stale.length > 0 &&
    alertBox(
      `The last refresh could not read ${listed(data.stale.map((row) => row.source))}, so the last good data is shown.`,
    );
  const main = element(
    "main",
    [address.problems.map(alertBox), stale, element("h1", title, { tabindex: -1 }), content],
    { "data-address": location.hash },
  );
  document.querySelector("main").replaceWith(main);
  document
    .getElementById("choices")
    .replaceChildren(...(choices.length ? [element(`div.of-${address.view}`, choices)] : []));
  document.title = `${title} · Pillars`;
  markView(address.view);

  const place = address.view === "result" ? location.hash : address.view;
  if (place === shownPlace) {
    document.getElementById(focused)?.focus({ preventScroll: true });
  } else if (shownPlace) {
    main.querySelector("h1").focus({ preventScroll: true });
    scrollTo(0, history.state?.scrollY ?? 0);
  }
  shownPlace = place;
}

function markView(view) {
  const tab = `#${{ result: "leaderboard", digest: "progress", model: "about" }[view] ?? view}`;
  for (const link of document.querySelectorAll("nav a"))
    link.setAttribute("aria-current", link.hash === tab ? "page" : "false");
}

async function start() {
  await loadCore();
  const newest = data.rounds.at(-1);
  const announced = newest.published_on ? ` of ${day(newest.published_on)}` : "";
  document.getElementById("edition").textContent = `${data.wording.suite}, up to round ${newest.round}${announced}`;
  document.getElementById("notice").textContent =
    `Time to train is the primary metric of ${data.wording.suite}. Pillars computes times from the submitted logs. ` +
    `Every ratio, per-chip and modelled figure is derived from them, and unverified. ${data.wording.notice}`;
  // Back then returns to the place on the page that the reader left.
  addEventListener("click", (event) => event.target.closest("a") && history.replaceState({ scrollY }, ""));
  addEventListener("hashchange", show);
  await show();
}

await start();
