// The list of threads: those that come next, and those that are done.

import { $, counted, element, fetchQueue } from "./shared.js";

export async function showThreads() {
  const { open, done, total, file } = await fetchQueue();
  const row = ({ number, title, posts, started }) =>
    element("li", {}, element(
      "a", { href: `#review/${number + 1}` },
      element("b", {}, `${number + 1}`),
      element("span", { dir: "auto" }, title),
      element("small", {}, counted(posts, "post"), started && ", begun"),
    ));
  const waiting = total - done.length;
  const shown = open.length < waiting ? ` These are the first ${open.length}.` : "";
  const order = `Those that you began come first, and then those of which the model is least sure.${shown}`;
  $("main").replaceChildren(
    element("h1", {}, waiting ? `${counted(waiting, "thread")} to review` : "Every thread is done"),
    element("p.note", {}, waiting ? order : element("a", { href: "#retrain" }, "Retrain the model on them")),
    element("p.note", {}, "For a report with your corrections, run ", element("code", {}, `tcda report ${file}`)),
    element("ul.list", {}, open.map(row)),
    element("h2", {}, `${counted(done.length, "thread")} done`),
    element("ul.list", {}, done.map(row)),
  );
}
