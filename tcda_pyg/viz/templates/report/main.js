// Draws the view that the address names, and keeps the reader's place in the browser's history.

const VIEWS = { overview, compare, trends, quotes, threads: threadList, thread: threadView, names };
const main = document.querySelector("main");
const focusable = () => [...document.querySelectorAll("a, button, select, input, summary")];

function draw() {
  readAddress();
  if (!Object.hasOwn(VIEWS, state.view)) state.view = "overview";
  if (state.view === "compare") delete state.product;
  const rows = select(state);
  showControls(rows);
  const canShow = rows.length || state.view === "thread" || (state.view === "threads" && !isFiltered());
  main.replaceChildren(h("div", null, canShow ? VIEWS[state.view](rows) : nothing()));
}

function nothing() {
  if (!findings.length) return card("Nothing was found", note("A lower threshold may show more. The posts are under Threads."));
  return card("No finding matches these filters", note("Remove one of them, or ", h("a", { href: withoutFilters() }, "clear them all"), "."));
}

function remember(changes) {
  try {
    history.replaceState({ ...history.state, ...changes }, "", changes.url);
  } catch {
    // Safari limits how often the history may be changed, which a dragged slider exceeds.
    if (changes.url) location.replace(changes.url);
  }
}

/** Apply a control's new value, without a step in the history or a move of the focus. */
function change(changes) {
  const { name } = document.activeElement;
  opened = {};
  remember({ url: address({ finding: state.view === "thread" ? state.finding : null, ...changes }), opened, focus: -1 });
  draw();
  if (name && document.activeElement === document.body) document.getElementsByName(name)[0]?.focus();
}

function showMore(key, count) {
  const before = new Set(focusable().map((element) => element.href));
  const top = scrollY;
  opened = { ...opened, [key]: count };
  remember({ opened });
  draw();
  scrollTo(0, top);
  const added = focusable().find((element) => !before.has(element.href));
  (added ?? document.getElementsByName(key)[0] ?? main).focus({ preventScroll: true });
}

function arrive(moved) {
  const left = history.state;
  const fromTab = document.activeElement.closest("nav");
  opened = left?.opened ?? {};
  draw();
  const spot = main.querySelector(".post.chosen mark.chosen.opinion") ?? main.querySelector(".post.chosen")
    ?? main.querySelector(`[data-finding="${Number(state.finding)}"]`);
  if (left?.focus >= 0) {
    scrollTo(0, left.top);
    focusable()[left.focus]?.focus();
  } else if (spot) {
    if (!spot.href) spot.tabIndex = -1;
    spot.focus({ preventScroll: true });
    spot.scrollIntoView({ block: "center" });
  } else if (moved) {
    scrollTo(0, 0);
    (fromTab ? document.querySelector("[aria-current]") : main).focus({ preventScroll: true });
  }
}

history.scrollRestoration = "manual";
document.addEventListener("click", ({ target }) => {
  const link = target.closest("a");
  if (link) remember({ focus: focusable().indexOf(link), top: scrollY, opened });
});
addEventListener("hashchange", () => arrive(true));
// A browser may refill a form from memory when its page is opened again.
addEventListener("pageshow", () => showControls(select(state)));
setUpControls();
arrive(false);
