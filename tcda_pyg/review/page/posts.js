// Draws the open thread: each post with its marked words, and under it the findings made in it.

import { selectedSpan, slice } from "./selection.js";
import { counted, element } from "./shared.js";
import { anchorOf, isDone, store } from "./store.js";

const DEEPEST = 5;
const LONG_CONTEXT = 400;
const STATES = {
  open: ["○", "not checked"],
  accepted: ["✓", "accepted"],
  rejected: ["✕", "rejected"],
  suggested: ["+", "suggested"],
};

export function stateOf({ list, score }) {
  return list !== "counted" ? list : score == null ? "accepted" : "open";
}

export function drawThread() {
  const { thread } = store;
  const part = thread.parts > 1 ? `, part ${thread.part} of ${thread.parts}` : "";
  const about = `${counted(thread.posts.length, "post")} of conversation ${thread.conversation}${part}`;
  return [
    element(
      "h1", {}, `Thread ${thread.number + 1} `,
      isDone(thread) && element("span.badge", {}, "done"), " ",
      element("small", {}, about),
    ),
    ...thread.posts.map(drawPost),
  ];
}

function drawPost(post, place) {
  const { findings, done } = store.thread;
  const checked = !post.own && done.includes(post.id);
  const own = findings.filter((finding) => anchorOf(finding).utterance === post.id);
  const speaker = post.speaker ?? (post.placeholder ? "Title" : "Unknown speaker");
  const article = element(
    `article.post.${checked ? "checked" : ""}.${checked && post.text.length > LONG_CONTEXT ? "long" : ""}`, {},
    element("header", {}, element("b", {}, speaker), checked && " · checked in another thread"),
    element("p.text", { dir: "auto" }, drawWords(post, place)),
    own.length > 0 && element("ul.findings", {}, own.map(drawFinding)),
  );
  article.style.setProperty("--depth", Math.min(post.depth, DEEPEST));
  article.hidden = post.placeholder && !post.text;
  return article;
}

function drawWords(post, place) {
  const pieces = [];
  let at = 0;
  const piece = (start, end, data) => element("span", { "data-post": place, "data-start": start, "data-end": end, ...data }, slice(post, start, end));
  post.words.forEach(([start, end], word) => {
    if (at < start) pieces.push(piece(at, start));
    pieces.push(piece(start, end, { "data-word": word }));
    at = end;
  });
  return pieces;
}

function drawFinding(finding) {
  const state = stateOf(finding);
  const [icon, label] = STATES[state];
  const remover = (role, name, key) =>
    element("button.remove", { "data-remove": role, "aria-label": `Remove the ${name}`, title: `Remove the ${name} (Shift+${key})` }, "✕");
  const part = (role, name, key) =>
    finding[role]
      ? [element(`span.${role}`, {}, finding[role].text), key && finding.opinion && remover(role, name, key)]
      : element("span.absent", {}, `no ${name}`);
  return element(
    `li.finding.${state}.${finding.sentiment ?? "neutral"}`,
    { "data-finding": store.thread.findings.indexOf(finding) },
    element("span.icon", { role: "img", "aria-label": label, title: label }, icon),
    element("span.claim", {}, part("target", "product", "P"), " · ", part("aspect", "aspect", "S"), " · ", part("opinion", "opinion")),
    element("span.sentiment", {}, finding.sentiment),
    element("span.score", {}, state === "rejected" || finding.score == null ? label : `${state === "suggested" ? "suggested, " : ""}${Math.round(100 * finding.score)}%`),
  );
}

/** Mark the words of the findings and of the selection, without drawing the thread again. */
export function paint() {
  const { thread, current } = store;
  const selected = selectedSpan();
  const opinions = thread.findings.filter((finding) => finding.list === "counted");
  for (const node of document.querySelectorAll("[data-start]")) {
    const { post, start, end } = node.dataset;
    const holds = (span) => span?.utterance === thread.posts[post].id && span.start < +end && +start < span.end;
    const roles = ["target", "aspect", "opinion"].filter((role) => holds(current?.[role]));
    const felt = roles.includes("opinion") ? current : opinions.find((finding) => holds(finding.opinion));
    node.className = [...roles, felt && `felt ${felt.sentiment}`, holds(selected) && "selected"].filter(Boolean).join(" ");
  }
  for (const row of document.querySelectorAll(".finding")) {
    const isCurrent = thread.findings[row.dataset.finding] === current;
    row.tabIndex = isCurrent ? 0 : -1;
    row.setAttribute("aria-current", isCurrent);
  }
}
