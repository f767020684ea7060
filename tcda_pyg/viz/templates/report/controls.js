// The header, the tabs and the filters, which always show what the address holds.

const form = document.querySelector("form");
const fields = form.elements;
const TABS = { overview: "Overview", compare: "Compare", trends: "Trends", quotes: "Quotes", threads: "Threads", names: "Names" };
const FILTER_NAMES = { q: "Search", score: "Score at least", product: "Product", theme: "Theme", aspect: "Aspect", target: "Product spelt", aspect_words: "Aspect spelt", sentiment: "Sentiment", from: "From", to: "To" };
const postCount = posts.filter((post) => !post.absent).length;

function setUpControls() {
  const all = () => h("option", { value: "" }, "All");
  fields.product.append(all());
  for (const option of options(productNames)) fields.product.append(option);
  fields.topic.append(all(), ...themesOf(findings).map(([theme, rows]) => h("optgroup", { label: theme },
    h("option", { value: `theme=${theme}` }, theme === OVERALL ? theme : `${theme}: all`),
    ranked(rows, "aspect").map(([aspect]) => aspect !== OVERALL && h("option", { value: `aspect=${aspect}` }, aspect)))));

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", ({ target: { name, value } }) => {
    const [, kind, topic] = value.match(/^(theme|aspect)=(.*)$/s) ?? [];
    if (name === "topic") change({ theme: null, aspect: null, aspect_words: null, ...(kind && { [kind]: topic }) });
    else change({ [name]: name === "score" ? Number(value) || null : value, ...(name === "product" && { target: null }) });
  });

  const bar = document.getElementById("bar");
  const roomy = matchMedia("(min-width: 50rem)");
  const fit = () => { document.getElementById("filters").open = roomy.matches; };
  roomy.addEventListener("change", fit);
  fit();
  // Without this, the browser scrolls a focused link to just behind the bar.
  new ResizeObserver(() => document.documentElement.style.setProperty("--bar", `${bar.offsetHeight}px`)).observe(bar);
}

const hasDates = findings.some((finding) => finding.post.day);
const hasScores = findings.some((finding) => finding.score !== null);

function showControls(rows) {
  const topic = state.aspect ? `aspect=${state.aspect}` : state.theme ? `theme=${state.theme}` : "";
  const values = { q: "", product: "", sentiment: "", from: "", to: "", score: "0", ...state, topic };
  for (const field of fields) if (field.value !== values[field.name]) field.value = values[field.name];
  document.getElementById("least").textContent = Number(values.score).toFixed(2);
  const needed = { product: state.view !== "compare", from: hasDates, to: hasDates, score: hasScores };
  for (const [name, shown] of Object.entries(needed)) fields[name].closest("label").hidden = !shown;

  const current = state.view === "thread" ? "threads" : state.view;
  const tab = ([view, label]) => {
    const sides = view === "compare" && state.product && { a: state.product, b: null, product: null, target: null };
    return h("a", { href: address({ view, ...sides }), "aria-current": view === current && "page" }, label);
  };
  document.querySelector("nav").replaceChildren(...Object.entries(TABS).map(tab));
  document.getElementById("applied").replaceChildren(...appliedFilters());

  const shown = isFiltered() ? `${figure(rows.length)} of ` : "";
  const threadCount = new Set(rows.map((row) => row.post.thread)).size;
  document.getElementById("totals").replaceChildren(
    h("a", { href: quotesOf() }, shown + counted(findings.length, "finding")),
    ` by ${counted(tally(rows).speakers, "speaker")} in ${counted(threadCount, "thread")}`,
    h("span", null, ` · ${counted(postCount, "post")} read`));
}

function appliedFilters() {
  const labels = { ...FILTER_NAMES, value: state.column };
  const chips = Object.keys(labels).filter((key) => state[key]).map((key) => {
    const removed = { [key]: null, ...(key === "value" && { column: null }) };
    return h("a.filter", { href: address(removed), "aria-label": `Remove the filter ${labels[key]} ${state[key]}` },
      `${labels[key]}: `, h("b", null, named(state[key])), " ×");
  });
  return chips.length ? [...chips, h("a", { href: withoutFilters() }, "Clear all")] : [];
}
