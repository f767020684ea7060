// The view of one thread: its keys, its bar of buttons, and the way on to the next thread.

import * as edits from "./edits.js";
import { drawThread, paint } from "./posts.js";
import { adoptDragged, matchesOf, moveByPost, moveByWord, select, selectedSpan, selection, tap, whenSelected } from "./selection.js";
import { $, button, element, fetchQueue, warn } from "./shared.js";
import { canUndo, isDone, load, saved, store, undo } from "./store.js";

const SENTIMENTS = ["positive", "negative", "neutral"];
const currentRow = () => $(".finding[aria-current=true]");
const skipped = new Set();
let active = false;
// While one thread gives way to another, a key would act on a thread that the reader has not seen.
let leaving = false;

export async function showReview(number) {
  number ??= store.thread && !isDone(store.thread) ? store.thread.number : await nextOpen();
  if (number == null) return location.replace("#threads");
  select(null);
  await load(number);
  active = true;
  draw();
  scrollTo(0, 0);
}

export function leaveReview() {
  active = false;
  $("#bar").hidden = $("#finder").hidden = true;
}

async function nextOpen() {
  await saved();
  const open = (await fetchQueue()).open.map(({ number }) => number);
  if (open.every((number) => skipped.has(number))) skipped.clear();
  return open.find((number) => !skipped.has(number));
}

async function alone(task) {
  $("main").ariaBusy = leaving = true;
  await task().catch((error) => warn(`${error.message}.`));
  $("main").ariaBusy = leaving = false;
}

async function goOn() {
  const number = await nextOpen();
  if (number == null) return location.assign("#threads");
  history.pushState(null, "");
  await showReview(number);
}

const finish = () => alone(async () => (await edits.finish()) && goOn());
const skip = () => alone(() => (skipped.add(store.thread.number), goOn()));
const reopen = () => alone(() => edits.reopen().then(fetchQueue));
const takeBack = () => alone(() => (select(null), undo().then(fetchQueue)));

/** A finding that has scrolled out of sight is first shown, and only then judged. */
const ifInView = (edit, ...values) => () => {
  const { top, bottom } = currentRow().getBoundingClientRect();
  const hidden = top >= $("#bar").getBoundingClientRect().top || bottom <= Math.max(0, $("#top").getBoundingClientRect().bottom);
  return hidden ? refresh() : edit(...values);
};

/** What can be done now, in groups of [key, label, action, whether it is possible]. */
function actions() {
  const { thread, current } = store;
  if (selection) {
    const roles = [["p", "Product", "target"], ["s", "Aspect", "aspect"], ["o", "Opinion", "opinion"]];
    const cancel = ["Escape", "Cancel", () => select(null), true];
    return [
      ["New finding", ...SENTIMENTS.map((name, i) => [`${i + 1}`, name[0].toUpperCase() + name.slice(1), () => edits.add(name), true])],
      ["Use as", ...roles.map(([key, label, role]) => [key, label, () => edits.setRole(role), current]), cancel],
    ];
  }
  return [
    [
      "",
      ["a", "Accept", ifInView(edits.accept), current],
      ["r", "Reject", ifInView(edits.reject), current],
      ["f", "Flip", ifInView(edits.flip), current?.opinion],
      ["3", "Neutral", ifInView(edits.setSentiment, "neutral"), current?.opinion],
    ],
    [
      "",
      ["u", "Undo", takeBack, canUndo()],
      ["n", isDone(thread) ? "Next" : "Skip", skip, true],
      isDone(thread) ? ["D", "Reopen", reopen, true] : ["d", "Done", finish, true],
    ],
  ];
}

function drawBar() {
  const keyName = (key) => (key === "Escape" ? "Esc" : `${key === key.toLowerCase() ? "" : "⇧"}${key.toUpperCase()}`);
  const draw = ([key, label, action, possible]) =>
    button([label, element("kbd", { "aria-hidden": "true" }, keyName(key))], () => leaving || action(), {
      disabled: !possible,
      class: key === "d" ? "primary" : null,
    });
  $("#actions").replaceChildren(
    ...actions().map(([title, ...own]) => element("div.group", {}, title && element("span", {}, title), own.map(draw))),
  );
  const { findings } = store.thread;
  const place = findings.length ? `Finding ${findings.indexOf(store.current) + 1} of ${findings.length}` : "No findings";
  const advice = `${place}. Select words to add or change.`;
  $("#hint").textContent = selection ? `Selected: “${selectedSpan().text}”` : advice;
  $("#bar").hidden = false;
}

function draw() {
  if (!active) return;
  history.replaceState(null, "", `#review/${store.thread.number + 1}`);
  $("main").replaceChildren(...drawThread());
  refresh();
}

function refresh(scroll = true) {
  paint();
  drawBar();
  const row = currentRow();
  if ($("#finder").hidden && getSelection().isCollapsed) (row ?? $("main")).focus({ preventScroll: true });
  if (!scroll) return;
  if (selection) return $(`[data-post="${selection.post}"][data-word="${selection.to}"]`).scrollIntoView({ block: "nearest" });
  row?.closest(".post").scrollIntoView({ block: "nearest" });
  row?.scrollIntoView({ block: "nearest" });
}

store.onChange = draw;
whenSelected(() => active && refresh(Boolean(selection)));

function move(by) {
  if (selection) return moveByPost(by);
  const before = store.current;
  edits.step(by);
  // Beyond the last finding there are still posts to read.
  if (store.current === before) scrollBy(0, (by * innerHeight) / 3);
  else refresh();
}

addEventListener("keydown", (event) => {
  if (!active || leaving || $("#help").open || event.target.matches("input") || event.altKey) return;
  const letter = /^[a-z]$/i.test(event.key);
  // Caps Lock must not turn one command into another.
  let key = !letter ? event.key : event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey) key = key === "z" ? "u" : null;
  const offered = actions().flatMap(([, ...own]) => own).find(([own, , , possible]) => own === key && possible);
  const editable = !selection && store.current?.opinion;
  const others = {
    j: () => move(+1),
    k: () => move(-1),
    ArrowDown: () => move(+1),
    ArrowUp: () => move(-1),
    ArrowRight: () => moveByWord(+1, event.shiftKey),
    ArrowLeft: () => moveByWord(-1, event.shiftKey),
    1: editable && ifInView(edits.setSentiment, "positive"),
    2: editable && ifInView(edits.setSentiment, "negative"),
    P: editable && ifInView(edits.setRole, "target"),
    S: editable && ifInView(edits.setRole, "aspect"),
    "/": openFinder,
  };
  const action = offered?.[2] ?? others[key];
  if (!action) return;
  event.preventDefault();
  // A key held down would pass whole threads as checked.
  if (!(event.repeat && offered)) action();
});

addEventListener("click", (event) => {
  // A button of the bar has drawn the bar anew by now, and is no longer in it.
  if (!active || leaving || !event.target.isConnected || event.target.closest("#top, #bar, #help")) return;
  const row = event.target.closest(".finding");
  if (adoptDragged()) {
    getSelection().removeAllRanges();
    refresh(false);
  } else if (row) {
    store.current = store.thread.findings[row.dataset.finding];
    const role = event.target.dataset.remove;
    if (!role) return refresh(false);
    select(null);
    edits.setRole(role);
  } else if (event.target.matches("[data-word]")) {
    tap(event.target, event.shiftKey);
  } else if (!event.target.matches(".text, .text *")) {
    select(null);
  }
});
// A long press selects with the phone's own handles, and ends in no click.
document.addEventListener("selectionchange", () => active && matchMedia("(hover: none)").matches && adoptDragged());

const finder = { form: $("#finder"), input: $("#finder input"), matches: [], place: 0 };

function openFinder() {
  finder.form.hidden = false;
  finder.input.value = $("#matches").textContent = "";
  finder.matches = [];
  finder.input.focus();
}

function showMatch(place) {
  const { length } = finder.matches;
  finder.place = (place + length) % length;
  $("#matches").textContent = length ? `${finder.place + 1} of ${length}` : "No such words";
  select(finder.matches[finder.place] ?? null);
}

finder.input.oninput = () => {
  finder.matches = matchesOf(finder.input.value);
  showMatch(0);
};
finder.input.onblur = () => (finder.form.hidden = true);
finder.form.onsubmit = (event) => {
  event.preventDefault();
  finder.form.hidden = true;
  refresh();
};
finder.input.onkeydown = (event) => {
  const by = { ArrowDown: +1, ArrowUp: -1 }[event.key];
  if (event.isComposing || !(by || event.key === "Escape")) return;
  event.preventDefault();
  if (by) return showMatch(finder.place + by);
  finder.form.hidden = true;
  select(null);
};
