// All that the page shows follows from its address, so a view can be bookmarked or sent on.

const FILTERS = ["q", "product", "theme", "aspect", "target", "aspect_words", "sentiment", "from", "to", "score", "column", "value"];
let state = {};

function readAddress() {
  state = Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(([, v]) => v));
  // What a control cannot show must not be applied.
  if (!SENTIMENTS.includes(state.sentiment)) delete state.sentiment;
  if (!(state.score > 0 && state.score <= 1)) delete state.score;
  for (const key of ["thread", "finding"]) if (!/^\d+$/.test(state[key])) delete state[key];
  for (const end of ["from", "to"]) if (!/^\d{4}-\d\d-\d\d$/.test(state[end])) delete state[end];
}

/** Return the present address with some changes. An empty value removes its key. */
function address(changes) {
  const next = { ...state, finding: null, ...changes };
  if (next.view && next.view !== "thread") next.thread = next.back = null;
  return `#${new URLSearchParams(Object.entries(next).filter(([, v]) => v || v === 0))}`;
}

const quotesOf = (filters) => address({ view: "quotes", ...filters });
const isFiltered = () => FILTERS.some((key) => state[key]);
const withoutFilters = () => address(Object.fromEntries(FILTERS.map((key) => [key, null])));
