// Shows the view that the address names.

import { showNames } from "./names.js";
import { showRetrain, watchRetraining } from "./retrain.js";
import { leaveReview, showReview } from "./review.js";
import { $, fetchQueue, warn } from "./shared.js";
import { saved } from "./store.js";
import { showThreads } from "./threads.js";

const VIEWS = { review: showReview, threads: showThreads, names: showNames, retrain: showRetrain };
let showing = Promise.resolve();

async function show() {
  const [, view = "review", number] = location.hash.match(/^#(review|threads|names|retrain)(?:\/([1-9]\d*))?$/) ?? [];
  leaveReview();
  await saved();
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  await VIEWS[view](number && number - 1);
  if (view !== "review") {
    $("main").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

// One after another, so that a slow view cannot cover the one that was asked for later.
const showNext = () => (showing = showing.then(show).catch((error) => warn(`${error.message}.`)));

addEventListener("hashchange", showNext);
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  warn(`${event.reason.message}.`);
});
addEventListener("keydown", (event) => {
  if (event.key === "?" && !event.target.matches("input")) $("#help").showModal();
});
$("#help-button").onclick = () => $("#help").showModal();

// What has the focus must not scroll behind the two bars, whose heights vary with the width.
for (const name of ["top", "bar"]) {
  const node = $(`#${name}`);
  new ResizeObserver(() => document.documentElement.style.setProperty(`--${name}`, `${node.offsetHeight}px`)).observe(node);
}

showNext();
fetchQueue();
watchRetraining();
