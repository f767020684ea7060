// What every view needs: elements, the server, and messages.

export const $ = (selector) => document.querySelector(selector);

/** Build an element. Strings become text nodes, so a post is never read as markup. */
export function element(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node[key] = value;
    else if (value !== false && value != null) node.setAttribute(key, value === true ? "" : value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const button = (label, onclick, attributes = {}) =>
  element("button", { type: "button", onclick, ...attributes }, label);

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export async function ask(path, method = "GET", content = undefined) {
  const request = { method, body: content && JSON.stringify(content) };
  const response = await fetch(`api/${path}`, request).catch(() => null);
  if (!response || response.status === 403) {
    throw new Error("The server does not answer. Run tcda review again, and open its new address");
  }
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({ error: "The server failed; see its terminal" }));
  throw new Error(error[0].toUpperCase() + error.slice(1));
}

export function warn(message) {
  $("#alert").textContent = message ?? "";
  $("#alert").hidden = !message;
}

/** Fetch the threads in the order of review, and show how many are done. */
export async function fetchQueue() {
  const queue = await ask("queue");
  $("#count").textContent = `${queue.done.length} of ${queue.total.toLocaleString("en")} done`;
  return queue;
}
