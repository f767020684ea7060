// The findings, already grouped and with the best quotes first, and how to select and add them up.

const SENTIMENTS = ["positive", "negative", "neutral"];
const ROLES = ["target", "aspect", "opinion"];

const embedded = (id) => JSON.parse(document.getElementById(id).textContent);
const data = embedded("data");
const ENOUGH_SPEAKERS = data.enoughSpeakers;
const { noProduct: NO_PRODUCT, overall: OVERALL, other: OTHER } = data.labels;

const posts = [];
const threads = data.threads.id.map((id, number) => {
  const thread = { id, number, lang: data.threads.lang[number], posts: [], findings: [] };
  for (let place = 0; place < data.threads.size[number]; place++) {
    const row = posts.length;
    const parent = posts[data.posts.parent[row]];
    const post = {
      row, place, thread, parent,
      depth: parent ? parent.depth + 1 : 0,
      absent: data.posts.text[row] === null,
      text: data.posts.text[row] ?? "",
      speaker: data.posts.speaker[row],
      day: data.posts.day[row],
      folded: null,
    };
    posts.push(post);
    thread.posts.push(post);
  }
  return thread;
});

const valueIn = (column, row) => column.values[column.rows[row]];
const findings = data.findings.post.map((row, number) => {
  const finding = {
    number,
    post: posts[row],
    product: valueIn(data.groups.product, number),
    theme: valueIn(data.groups.theme, number),
    aspect: valueIn(data.groups.aspect, number),
    sentiment: SENTIMENTS[data.findings.sentiment[number]],
    score: data.findings.score[number],
    voice: data.findings.voice[number],
  };
  finding.post.thread.findings.push(finding);
  return finding;
});

function marksOf(finding) {
  return data.findings.marks[finding.number].map(([role, row, start, end]) => (
    { finding, role: ROLES[role], post: posts[row], start, end }
  ));
}

const fold = (text) => text.normalize("NFKC").toLowerCase().replaceAll("’", "'");

/** Return the words to search for. Words in quotation marks stay together. */
function searchTerms(query = "") {
  return [...fold(query).matchAll(/["“]([^"”]+)["”]?|[^\s"“”]+/g)].map((m) => m[1] ?? m[0]);
}

function holds(post, terms) {
  post.folded ??= fold(post.text);
  return terms.every((term) => post.folded.includes(term));
}

const columnNamed = (name) => data.columns.find((column) => column.name === name);

function select(state) {
  const tests = ["product", "theme", "aspect", "sentiment"]
    .filter((key) => state[key])
    .map((key) => (finding) => finding[key] === state[key]);
  const least = Math.round(100 * state.score);
  const terms = searchTerms(state.q);
  const column = columnNamed(state.column);
  if (least) tests.push(({ score }) => score === null || score >= least);
  if (state.from) tests.push(({ post }) => post.day && post.day >= state.from);
  if (state.to) tests.push(({ post }) => post.day && post.day <= state.to);
  if (state.value) tests.push(({ number }) => column && valueIn(column, number) === state.value);
  for (const key of ["target", "aspect_words"].filter((own) => state[own])) {
    tests.push(({ number }) => valueIn(data.groups[key], number) === state[key]);
  }
  if (terms.length) tests.push(({ post }) => holds(post, terms));
  return tests.reduce((rows, test) => rows.filter(test), findings);
}

function tally(rows) {
  const counts = { positive: 0, negative: 0, neutral: 0 };
  const voices = new Set();
  for (const row of rows) {
    counts[row.sentiment]++;
    voices.add(row.voice);
  }
  return {
    ...counts,
    findings: rows.length,
    speakers: voices.size,
    net: (counts.positive - counts.negative) / rows.length,
    thin: voices.size < ENOUGH_SPEAKERS,
  };
}

function groupBy(rows, key) {
  const groups = new Map();
  for (const row of rows) {
    const name = typeof key === "string" ? row[key] : key(row);
    if (!groups.get(name)?.push(row)) groups.set(name, [row]);
  }
  return groups;
}

/** Return [name, rows] with the largest first, but what has no name of its own last. */
function ranked(rows, key) {
  const last = ([name]) => name === NO_PRODUCT || name === OTHER;
  return [...groupBy(rows, key)].sort((a, b) => last(a) - last(b) || b[1].length - a[1].length);
}

const productNames = ranked(findings, "product").map(([name]) => name);

function themesOf(rows) {
  return ranked(rows, "theme").sort(([a], [b]) => (b === OVERALL) - (a === OVERALL));
}
