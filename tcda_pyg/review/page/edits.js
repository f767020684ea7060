// What the reader can do to the open thread.

import { select, selectedSpan } from "./selection.js";
import { anchorOf, change, store } from "./store.js";

function vouchFor(finding, changes = {}) {
  delete finding.score;
  Object.assign(finding, { list: "counted" }, changes);
  if (finding.opinion) finding.sentiment ??= "neutral";
}

export function step(by) {
  const { findings } = store.thread;
  store.current = findings[findings.indexOf(store.current) + by] ?? store.current;
}

export const accept = () => change(() => (vouchFor(store.current), step(+1)));
export const reject = () => change(() => ((store.current.list = "rejected"), step(+1)));
export const setSentiment = (sentiment) => change(() => vouchFor(store.current, { sentiment }));
export const flip = () => setSentiment(store.current.sentiment === "positive" ? "negative" : "positive");

/** Give the current finding the selected words in this role, or none if nothing is selected. */
export function setRole(role) {
  const span = selectedSpan();
  select(null);
  change((thread) => {
    const before = { ...store.current };
    vouchFor(store.current, { [role]: span });
    // Its old post would look untouched, and get the finding back when a model reads it again.
    const moved = anchorOf(store.current)?.utterance !== anchorOf(before).utterance;
    if (moved) thread.findings.push({ ...before, list: "rejected" });
  });
}

export function add(sentiment) {
  const opinion = selectedSpan();
  select(null);
  change((thread) => {
    store.current = { target: likelyTarget(opinion), aspect: null, opinion, sentiment, list: "counted" };
    thread.findings.push(store.current);
  });
}

/** A new opinion is mostly about the product of the nearest finding in its post, or above it. */
function likelyTarget(opinion) {
  const { posts, findings } = store.thread;
  const named = findings.filter((finding) => finding.list === "counted" && finding.target);
  const distance = (finding) => Math.abs(anchorOf(finding).start - opinion.start);
  for (let id = opinion.utterance; id != null; id = posts.find((post) => post.id === id)?.parent) {
    const near = named.filter((finding) => [anchorOf(finding), finding.target].some((span) => span.utterance === id));
    if (near.length) return { ...near.sort((a, b) => distance(a) - distance(b))[0].target };
  }
  return null;
}

export const finish = () =>
  change((thread) => {
    for (const finding of thread.findings) if (finding.list === "counted") delete finding.score;
    thread.findings = thread.findings.filter((finding) => finding.list !== "suggested");
    thread.done = thread.posts.map((post) => post.id);
    if (!thread.findings.includes(store.current)) store.current = thread.findings.at(-1) ?? null;
  });

/** The posts that other finished threads share stay done, unless this thread has no others. */
export const reopen = () =>
  change((thread) => {
    const alone = thread.posts.filter((post) => !post.shared);
    const opened = alone.length ? alone : thread.posts.slice(-1);
    thread.done = thread.done.filter((id) => !opened.some((post) => post.id === id));
  });
