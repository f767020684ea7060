// How many posts are drawn on each side of the one that a quote leads to.
const NEARBY_POSTS = 60;
let details;

function threadTitle(thread) {
  const text = thread.posts.find((post) => post.text.trim())?.text.trim() ?? "";
  const start = [...text.slice(0, 400).split("\n")[0]];
  const title = start.length > 120 ? `${start.slice(0, 120).join("").replace(/\s\S{0,20}$/, "")}…` : start.join("");
  return h("bdi", { lang: thread.lang }, title || thread.id);
}

function threadList(rows) {
  const found = groupBy(rows, (row) => row.post.thread);
  const size = (thread) => found.get(thread)?.length ?? 0;
  const listed = (isFiltered() ? [...found.keys()] : [...threads]).sort((a, b) => size(b) - size(a));
  const [shown, more] = limited("threads", listed, 40, 100);
  const item = (thread) => h("li", null,
    h("a.headline", { href: address({ view: "thread", thread: thread.number, back: "threads" }) },
      h("b", null, threadTitle(thread)), " ",
      h("span.support", null, `${counted(thread.posts.length, "post")} · ${counted(size(thread), "finding")}`)));
  return card(counted(listed.length, "thread"), h("ol.ranking", null, shown.map(item)), more);
}

function threadView(rows) {
  const chosen = findings[state.finding];
  const thread = chosen?.post.thread ?? threads[state.thread];
  if (!thread) return card("Thread", note("This report has no such thread."));
  details ??= embedded("details");
  const passing = rows.filter((row) => row.post.thread === thread);
  const marks = groupBy(passing.flatMap(marksOf), "post");
  const said = groupBy(passing, "post");

  const place = chosen?.post.place ?? 0;
  const [before, earlier] = limited("earlier", thread.posts.slice(0, place).reverse(), NEARBY_POSTS, 200);
  const [after, later] = limited("later", thread.posts.slice(place), NEARBY_POSTS, 200);
  // The posts that the chosen one answers give its context, however far up they stand.
  const above = [];
  for (let post = chosen?.post.parent; post; post = post.parent) {
    if (post.place < place - before.length && (above.length < NEARBY_POSTS || !post.parent)) above.unshift(post);
  }
  const back = (label) => h("a.back", { href: address({ view: state.back ?? "overview", finding: state.finding }) }, label);
  const draw = (post) => h(`article.post.${post === chosen?.post ? "chosen" : ""}`, { style: `--depth: ${Math.min(post.depth, 8)}` },
    postHeader(post),
    h("p", { lang: thread.lang, dir: "auto" }, marked(post, marks.get(post) ?? [], 0, post.text.length, chosen)),
    (said.get(post) ?? []).map((finding) => [chip(finding), " "]),
    post === chosen?.post && back("‹ Back to the quote"));
  return h("section.card.thread", null, back("‹ Back"), h("h2", null, threadTitle(thread)),
    note(named(thread.id), ` · ${counted(thread.posts.length, "post")} · `, h("mark.target", null, "product"), " ",
      h("mark.aspect", null, "aspect"), [...SENTIMENTS, "mixed"].map((style) => [" ", h(`mark.${style}`, null, style)])),
    above.map(draw), earlier, before.reverse().map(draw), after.map(draw), later);
}

function postHeader(post) {
  const columns = Object.entries(details.rows[post.row]);
  return h("header", null, h("b", null, named(speakerOf(post))),
    post.parent && !post.parent.absent && h("span", null, "to ", named(speakerOf(post.parent))),
    post.day && h("span", null, post.day),
    columns.length > 0 && h("details", null, h("summary", null, "details"),
      h("dl", null, columns.map(([name, value]) => [h("dt", null, details.names[name]), h("dd", null, value)]))));
}
