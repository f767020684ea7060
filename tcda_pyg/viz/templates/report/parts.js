// What the views are built from. Users' words only ever become text nodes.

function h(tag, attributes, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value || value === 0 || value === "") element.setAttribute(key, value);
  }
  element.classList.add(...classes.filter(Boolean));
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

const numerals = new Intl.NumberFormat("en");
const figure = (count) => numerals.format(count);
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const hundredths = (score) => (score / 100).toFixed(2);
const named = (name) => h("bdi", { lang: /\p{sc=Han}/u.test(name) && "zh" }, name);
const note = (...words) => h("p.note", null, words);
const card = (title, ...content) => h("section.card", null, h("h2", null, title), content);
const support = (counts) => `${counted(counts.findings, "finding")} · ${counted(counts.speakers, "speaker")}`;
const scroller = (label, content) => h("div.scroller", { role: "group", "aria-label": label }, content);

function signed(net) {
  const points = Math.round(100 * Math.abs(net));
  return `${points ? (net > 0 ? "+" : "−") : ""}${points}`;
}

function options(values, chosen) {
  return values.map((value) => h("option", { value, selected: value === chosen }, value));
}

/** Return a menu whose choice is kept in the address under `key`. */
function menu(label, key, values, chosen, blank) {
  const oninput = (event) => change({ [key]: event.target.value });
  const none = blank && h("option", { value: "" }, blank);
  return h("label", null, label, h("select", { name: key, oninput }, none, options(values, chosen)));
}

// How far each long list has been opened, in this entry of the browser's history.
let opened = {};

/** Return the start of a long list, and a button that shows more of it. */
function limited(key, items, first, step = 25) {
  const shown = items.slice(0, Math.max(first, opened[key] ?? 0));
  const rest = items.length - shown.length;
  const onclick = () => showMore(key, shown.length + step);
  const label = rest > step ? `Show ${step} more of ${figure(rest)}` : `Show ${rest} more`;
  return [shown, rest > 0 && h("button.more", { type: "button", name: key, onclick }, label)];
}

/** Return a bar of the three sentiments, with counts that lead to their quotes. */
function balance(counts, most, filters) {
  const present = SENTIMENTS.filter((sentiment) => counts[sentiment]);
  return h(`div.balance.${counts.thin ? "thin" : ""}`, null,
    h("div.track", { "aria-hidden": "true" }, present.map((sentiment) =>
      h(`i.${sentiment}`, { style: `width: ${(100 * counts[sentiment]) / most}%` }))),
    h("div.counts", null, present.map((sentiment) =>
      h(`a.${sentiment}`, { href: quotesOf({ ...filters, sentiment }) }, `${figure(counts[sentiment])} ${sentiment}`))));
}

/** Return a list of [name, rows], each with its bar. */
function balances(groups, filtersOf) {
  const most = groups.reduce((best, [, rows]) => Math.max(best, rows.length), 1);
  return h("ol.ranking", null, groups.map(([name, rows]) => {
    const counts = tally(rows);
    return h("li", null, headline(named(name), counts, filtersOf(name)), balance(counts, most, filtersOf(name)));
  }));
}

function headline(title, counts, filters) {
  return h(`a.headline.${counts.thin ? "thin" : ""}`, { href: quotesOf(filters) },
    h("b", null, title), " ", h("span.support", null, support(counts)));
}

function heatCell(rows, label, filters) {
  if (!rows) return h("td");
  const counts = tally(rows);
  const lean = counts.net > 0 ? "positive" : counts.net < 0 ? "negative" : "neutral";
  const strength = Math.abs(counts.net) * Math.min(1, 0.45 + counts.speakers / 20);
  const title = `${label}: net ${signed(counts.net)}, ${support(counts)}${counts.thin ? ", thin" : ""}`;
  return h("td", null,
    h(`a.heat.${lean}.${counts.thin ? "thin" : ""}`,
      { href: quotesOf(filters), title, "aria-label": title, style: `--strength: ${strength}` },
      h("b", null, signed(counts.net)),
      h("small", null, `${figure(counts.findings)} by ${figure(counts.speakers)}`)));
}

/** Return a table of net sentiment, with a row for each [name, rows] and a column for each theme. */
function heatTable(corner, groups, filtersOf) {
  const [themes, more] = limited("themes", themesOf(groups.flatMap(([, rows]) => rows)).map(([name]) => name), 16);
  const row = ([name, rows]) => {
    const cells = groupBy(rows, "theme");
    return h("tr", null,
      h("th", { scope: "row" }, h("a", { href: quotesOf(filtersOf(name)) }, named(name))),
      themes.map((theme) => heatCell(cells.get(theme), `${name}, ${theme}`, { ...filtersOf(name), theme })));
  };
  const head = h("tr", null, h("th", { scope: "col" }, corner),
    themes.map((theme) => h("th", { scope: "col" }, h("a", { href: quotesOf({ theme }) }, named(theme)))));
  return [
    note("Net sentiment runs from ", h("b.negative", null, "−100"), ", all negative, to ",
      h("b.positive", null, "+100"), ", all positive. “12 by 9” is 12 findings by 9 speakers. ",
      h("span.sample", null, "Dashed"), ` is thin: under ${ENOUGH_SPEAKERS} speakers.`),
    scroller("Net sentiment", h("table.matrix", null, h("thead", null, head), h("tbody", null, groups.map(row)))),
    more,
  ];
}

/** Return the text from `low` to `high`, marked. Words of the `chosen` finding take its colour. */
function marked(post, marks, low, high, chosen) {
  const inside = marks.filter((mark) => mark.post === post && mark.end > low && mark.start < high);
  const cuts = inside.flatMap(({ start, end }) => [Math.max(start, low), Math.min(end, high)]);
  const edges = [...new Set([low, high, ...cuts])].sort((a, b) => a - b);
  return edges.slice(1).map((end, index) => {
    const text = post.text.slice(edges[index], end);
    const over = inside.filter((mark) => mark.start < end && mark.end >= end);
    if (!over.length) return text;
    const own = over.filter((mark) => mark.finding === chosen);
    const opinions = (own.length ? own : over).filter((mark) => mark.role === "opinion");
    const felt = new Set(opinions.map((mark) => mark.finding.sentiment));
    const styles = over.map((mark) => mark.role).concat(felt.size > 1 ? "mixed" : [...felt]);
    return h(`mark.${styles.join(".")}.${own.length ? "chosen" : ""}`, null, text);
  });
}

const speakerOf = (post) => (post.absent ? "(absent post)" : post.speaker ?? "(unknown)");

/** Return a finding's quote, all of which is a link to its place in the thread. */
function quote(finding) {
  const { post, number } = finding;
  const [low, high, cutBefore, cutAfter] = data.findings.quote[number];
  const href = address({ view: "thread", thread: post.thread.number, finding: number, back: state.view });
  return h("a.quote", { href, "data-finding": number },
    h("span.words", { lang: post.thread.lang, dir: "auto" },
      "…".repeat(cutBefore), marked(post, marksOf(finding), low, high), "…".repeat(cutAfter)),
    " ", h("span.source", null, "— ", named(speakerOf(post)), post.day && `, ${post.day}`, " ›"));
}

const subject = (product, topic) => product === NO_PRODUCT && topic !== OVERALL
  ? named(topic) : [named(product), " · ", named(topic)];
