function overview(rows) {
  const products = ranked(rows, "product");
  const [listed, more] = limited("products", products, 10);
  return [
    h("div.columns", null, mostDiscussed(rows, products),
      topTopics("Top complaints", rows, "negative"), topTopics("Top praise", rows, "positive")),
    card(document.body.dataset.matrix, heatTable("Product", listed, (product) => ({ product })), more),
  ];
}

/** Rank the products, or the parts of the one product that there is. */
function mostDiscussed(rows, products) {
  const key = products.length > 1 ? "product" : state.theme ? "aspect" : "theme";
  const [groups, more] = limited("discussed", key === "product" ? products : ranked(rows, key), 4, 8);
  return card(`Most discussed ${key}s`, balances(groups, (name) => ({ [key]: name })), more);
}

/** Rank as Analysis.ranking does. The tests hold the two to the same order. */
function topTopics(title, rows, sentiment) {
  const byAspect = (row) => row.theme === OTHER || state.theme;
  const topicOf = (row) => (byAspect(row) ? row.aspect : row.theme);
  const felt = rows.filter((row) => row.sentiment === sentiment);
  const topics = [...groupBy(felt, (row) => `${row.product}\0${topicOf(row)}`).values()]
    .map((own) => ({ best: own[0], counts: tally(own), general: own[0].theme === OVERALL }))
    .sort((a, b) => a.counts.thin - b.counts.thin || a.general - b.general
      || b.counts.speakers - a.counts.speakers || b.counts.findings - a.counts.findings);
  const [shown, more] = limited(sentiment, topics, 3, 5);
  const item = ({ best, counts }) => {
    const filters = { product: best.product, theme: best.theme, sentiment, ...(byAspect(best) && { aspect: best.aspect }) };
    return h("li", null, headline(subject(best.product, topicOf(best)), counts, filters), quote(best));
  };
  return h(`section.card.topics.${sentiment}`, null, h("h2", null, title),
    shown.length ? h("ol.ranking", null, shown.map(item)) : note(`There are no ${sentiment} findings here.`), more);
}
