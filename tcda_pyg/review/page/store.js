// The open thread, its saving and its undo. The page changes at once, and the server follows in order.

import { $, ask, warn } from "./shared.js";

export const store = { thread: null, current: null, onChange() {} };
const history = [];
let saving = Promise.resolve();
let unsaved = 0;

const stateOf = ({ findings, done }) => structuredClone({ findings, done });
export const isDone = ({ posts, done }) => posts.every((post) => done.includes(post.id));
export const anchorOf = (finding) => finding.opinion ?? finding.aspect ?? finding.target;
export const canUndo = () => history.length > 0;
export const saved = () => saving;

/** Put the findings in reading order, which the page and the keys follow. */
function sortFindings({ posts, findings }) {
  const rank = new Map(posts.map((post, place) => [post.id, place]));
  const place = (span) => (span ? [rank.get(span.utterance) ?? -1, span.start] : [-1, -1]);
  const key = (finding) => [anchorOf(finding), finding.target, finding.aspect].flatMap(place);
  findings.sort((a, b) => key(a).map((value, i) => value - key(b)[i]).find(Boolean) ?? 0);
}

export async function load(number) {
  await saving;
  open(await ask(`threads/${number}`));
}

function open(thread) {
  sortFindings(thread);
  thread.saved = stateOf(thread);
  const undecided = thread.findings.find((finding) => finding.score != null);
  Object.assign(store, { thread, current: undecided ?? thread.findings[0] ?? null });
}

/** Apply an edit to the open thread. Resolves to whether it was saved. */
export function change(edit) {
  const { thread } = store;
  const before = stateOf(thread);
  const step = { number: thread.number, before, current: thread.findings.indexOf(store.current) };
  edit(thread);
  sortFindings(thread);
  const changed = JSON.stringify(before) !== JSON.stringify(stateOf(thread));
  if (changed) history.push(step);
  store.onChange();
  return changed ? save(thread, step) : Promise.resolve(true);
}

/** Take back the last edit, unless its thread has been changed elsewhere since. */
export async function undo() {
  await saving;
  const step = history.pop();
  if (!step) return;
  if (store.thread.number !== step.number) await load(step.number);
  const thread = Object.assign(store.thread, step.before, { revision: step.revision });
  store.current = thread.findings[step.current] ?? null;
  store.onChange();
  // The step before now ends in the revision that this one brings back.
  await save(thread, history.findLast(({ revision }) => revision === step.replaced) ?? {});
}

function save(thread, step) {
  const state = stateOf(thread);
  showUnsaved(+1);
  saving = saving.then(async () => {
    try {
      // What was built on a refused change is void with it.
      if (thread.refused) return false;
      const path = `threads/${thread.number}`;
      const { revision } = await ask(path, "PUT", { ...state, revision: thread.revision });
      step.replaced ??= thread.revision;
      thread.revision = step.revision = revision;
      thread.saved = state;
      warn(null);
      return true;
    } catch (error) {
      await showStored(thread, error);
      return false;
    } finally {
      showUnsaved(-1, thread.refused);
    }
  });
  return saving;
}

async function showStored(thread, error) {
  thread.refused = true;
  history.splice(0, Infinity, ...history.filter((step) => step.number !== thread.number));
  warn(`Your last change is not saved. ${error.message}.`);
  const lastSaved = { ...thread, ...thread.saved, refused: false };
  const stored = await ask(`threads/${thread.number}`).catch(() => lastSaved);
  if (store.thread === thread) {
    open(stored);
    store.onChange();
  }
}

function showUnsaved(more, refused = false) {
  unsaved += more;
  $("#saved").textContent = unsaved ? "Saving…" : refused ? "Not saved" : "Saved";
}

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
