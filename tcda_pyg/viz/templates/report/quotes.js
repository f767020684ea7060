const ORDERS = {
  "best first": (rows) => rows,
  "newest first": (rows) => [...rows].sort((a, b) => byDay(b, a)),
  "as in the export": (rows) => [...rows].sort((a, b) => a.post.row - b.post.row),
};

function byDay(a, b) {
  const [first, second] = [a.post.day ?? "", b.post.day ?? ""];
  return (first > second) - (first < second);
}

function quotes(rows) {
  const order = Object.hasOwn(ORDERS, state.order) ? state.order : "best first";
  const sorted = ORDERS[order](rows);
  const wanted = sorted.indexOf(findings[state.finding]) + 1;
  const [shown, more] = limited("quotes", sorted, Math.max(40, wanted), 100);
  const key = !state.product && rows.some((row) => row.product !== rows[0].product) ? "product"
    : state.theme ? "aspect" : "theme";
  const [groups, moreGroups] = limited("narrow", ranked(rows, key), 8);
  const item = (finding) => h("li", null, h("div.about", null, chip(finding)), quote(finding));
  return h("div.aside", null,
    card(counted(rows.length, "quote"), h("div.menus", null, menu("Order", "order", Object.keys(ORDERS), order)),
      h("ol.ranking.quotes", null, shown.map(item)), more),
    card(`By ${key}`, balances(groups, (name) => ({ [key]: name })), moreGroups));
}

function chip(finding) {
  return h(`span.chip.${finding.sentiment}`, null, h("b", null, finding.sentiment), " ",
    subject(finding.product, finding.aspect),
    finding.score !== null && [" ", h("span.score", { title: "The model’s score" }, hundredths(finding.score))]);
}
