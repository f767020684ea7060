// The view that starts a retraining, follows it, and shows what came of it.

import { $, ask, button, counted, element, fetchQueue, warn } from "./shared.js";

const POLL_MILLISECONDS = 700;
// With fewer findings than this, two equally good models often differ by several points.
const FEW_LABELS = 100;
let status;
let finished = 0;
let timer;
const control = button("", () => act(status.state === "running" ? "DELETE" : "POST"), { class: "primary" });
const [advice, stage, result] = [element("p"), element("p", { role: "status" }), element("div")];
const bar = element("progress", { "aria-label": "Progress of this stage" });

export async function showRetrain() {
  finished = (await fetchQueue()).done.length;
  await watchRetraining();
  $("main").replaceChildren(
    element("h1", {}, "Retrain the model"),
    element("section.card", {}, advice, element("div.controls", {}, control, bar), stage),
    result,
  );
}

async function act(method) {
  await ask("retraining", method).then(() => warn(null), (error) => warn(`${error.message}.`));
  await watchRetraining();
}

/** Keep the status up to date while a retraining runs, whichever view is open. */
export async function watchRetraining() {
  const earlier = status;
  status = await ask("retraining");
  const running = status.state === "running";
  const share = status.share == null ? "…" : ` ${Math.round(100 * status.share)}%`;
  const ended = { failed: `Retraining failed: ${status.error}.`, cancelled: "Cancelled.", finished: "Finished." };
  clearTimeout(timer);
  if (running) timer = setTimeout(watchRetraining, POLL_MILLISECONDS);
  $("#training").textContent = running ? share : { failed: "failed", finished: "✓" }[status.state] ?? "";
  advice.textContent =
    `You have finished ${counted(finished, "thread")}. Retraining needs ${status.fewest}, and ${status.advised} or more are advised. ` +
    "It runs in the background while you go on, and the new model is kept only if it does better on threads held out from training.";
  control.textContent = running ? "Cancel" : "Retrain";
  control.disabled = !running && finished < status.fewest;
  bar.hidden = !running;
  if (status.share == null) bar.removeAttribute("value");
  else bar.value = status.share;
  stage.textContent = running ? status.stage + share : ended[status.state] ?? "";
  const shown = (own) => JSON.stringify([own?.outcome, own?.notes]);
  if (shown(earlier) !== shown(status)) {
    const notes = status.notes.map((note) => element("p.note", {}, `Note: ${note}.`));
    result.replaceChildren(...(status.outcome ? [drawOutcome(status.outcome)] : []), ...notes);
  }
}

function drawOutcome({ base, better, before, after, trained_on, held_out, labels }) {
  const percent = (value) => `${(100 * value).toFixed(1)}%`;
  const row = (label, key) =>
    element("tr", {}, element("th", { scope: "row" }, label), [before, after].map((own) => element("td", {}, percent(own[key]))));
  return element(
    "section.card", {},
    element("h2", {}, better ? "The new model is better, and is kept" : "The new model is no better, so the old one stays"),
    element(
      "table", {},
      element("tr", {}, element("td"), ["Before", "After"].map((name) => element("th", { scope: "col" }, name))),
      row("Findings that are right", "precision"),
      row("Opinions that are found", "recall"),
      row("Both together (lenient F1)", "f1"),
    ),
    element(
      "p.note", {},
      `Measured on ${counted(held_out, "thread")} with ${counted(labels, "finding")}, which neither model was trained on. `,
      `The new one started from “${base}” and learned from ${trained_on} others. `,
      labels < FEW_LABELS && "With so few findings, a difference of several points can be chance.",
    ),
    better && element("p", {}, "To use it on another export, add ", element("code", {}, `--model ${status.model}`)),
  );
}
