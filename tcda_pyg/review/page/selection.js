// A run of whole words in one post, chosen by mouse, by touch, by arrow keys or by typing it.

import { anchorOf, store } from "./store.js";

/** `post` is a place among the thread's posts; `from` and `to` are places among its words. */
export let selection = null;
let onChange = () => {};
export const whenSelected = (listener) => (onChange = listener);

export function select(next) {
  selection = next;
  if (!next) getSelection().removeAllRanges();
  onChange();
}

// The server counts code points, where JavaScript's strings count halves of an emoji.
export const slice = (post, start, end) => (post.characters ??= [...post.text]).slice(start, end).join("");

export function selectedSpan() {
  if (!selection) return null;
  const post = store.thread.posts[selection.post];
  const [start] = post.words[Math.min(selection.from, selection.to)];
  const [, end] = post.words[Math.max(selection.from, selection.to)];
  return { utterance: post.id, start, end, text: slice(post, start, end) };
}

/** Where the reader is: at the current finding, or else at the first post of the thread's own. */
function origin() {
  const { posts } = store.thread;
  const span = store.current && anchorOf(store.current);
  const post = posts.findIndex((own) => (span ? own.id === span.utterance : own.own && own.words.length));
  return { post, word: span ? posts[post].words.findIndex(([, end]) => end > span.start) : 0 };
}

export function moveByWord(step, extend) {
  if (!selection) {
    const { post, word } = origin();
    return post < 0 || select({ post, from: word, to: word });
  }
  const to = selection.to + step;
  if (store.thread.posts[selection.post].words[to]) {
    select({ post: selection.post, from: extend ? selection.from : to, to });
  } else if (!extend) {
    moveByPost(step, step < 0);
  }
}

export function moveByPost(step, toLastWord = false) {
  const { posts } = store.thread;
  let post = selection.post + step;
  while (posts[post]?.words.length === 0) post += step;
  if (!posts[post]) return;
  const word = toLastWord ? posts[post].words.length - 1 : 0;
  select({ post, from: word, to: word });
}

/** Return the runs of words that begin with the typed text, the nearest to the reader first. */
export function matchesOf(typed) {
  const plain = (text) => text.toLowerCase().replace(/\s/g, "").replaceAll("’", "'");
  const wanted = plain(typed);
  const matches = [];
  store.thread.posts.forEach((own, post) => {
    const words = own.words.map(([start, end]) => plain(slice(own, start, end)));
    for (let from = 0; wanted && from < words.length; from++) {
      let [to, text] = [from, words[from]];
      while (text.length < wanted.length && to + 1 < words.length) text += words[++to];
      if (text.startsWith(wanted)) matches.push({ post, from, to, whole: text === wanted });
    }
  });
  const { post } = origin();
  const distance = (match) => Math.abs(match.post - post);
  return matches.sort((a, b) => b.whole - a.whole || distance(a) - distance(b));
}

const placeOf = (word) => ({ post: +word.dataset.post, word: +word.dataset.word });

/** Take over the browser's selection, widened to whole words, and cut at the end of its first post. */
export function adoptDragged() {
  const dragged = getSelection();
  if (dragged.isCollapsed) return false;
  const range = dragged.getRangeAt(0);
  const holdsText = (word) => {
    const text = word.firstChild;
    const before = range.endContainer === text && range.endOffset === 0;
    const after = range.startContainer === text && range.startOffset === text.length;
    return range.intersectsNode(text) && !before && !after;
  };
  const words = [...document.querySelectorAll("[data-word]")].filter(holdsText).map(placeOf);
  if (!words.length) return false;
  const own = words.filter(({ post }) => post === words[0].post);
  select({ post: own[0].post, from: own[0].word, to: own.at(-1).word });
  return true;
}

/** A first tap selects a word, and a second in the same post selects all up to it. */
export function tap(node, extend) {
  const { post, word } = placeOf(node);
  const samePost = selection?.post === post;
  const single = samePost && selection.from === selection.to;
  if (single && selection.from === word) select(null);
  else select({ post, from: single || (samePost && extend) ? selection.from : word, to: word });
}
