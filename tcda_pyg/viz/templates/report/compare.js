const SIDES = ["a", "b", "c"];
// Long menus are slow to draw. A rarer product is compared by filtering on it first.
const MOST_CHOICES = 200;

function compare(rows) {
  const names = productNames.slice(0, MOST_CHOICES);
  if (names.length < 2) return card("Compare", note("The findings name only one product, so there is nothing to compare."));
  const first = state.a ?? names[0];
  const chosen = [first, state.b ?? names.find((name) => name !== first), state.c];
  const products = [...new Set(chosen.filter(Boolean))];
  const byProduct = groupBy(rows.filter((row) => products.includes(row.product)), "product");
  const all = products.map((product) => byProduct.get(product) ?? []);
  const byTheme = all.map((own) => groupBy(own, "theme"));
  const sides = (theme) => (theme ? byTheme.map((own) => own.get(theme) ?? []) : all);
  // What is said of every side comes first, since only that can be compared.
  const lacking = (theme) => sides(theme).filter((own) => !own.length).length;
  const themes = ranked(all.flat(), "theme").map(([name]) => name);
  const [shown, more] = limited("compared", themes.sort((a, b) => lacking(a) - lacking(b) || (a === OVERALL) - (b === OVERALL)), 16);

  const line = (theme) => h("tr", null,
    h("th", { scope: "row" }, theme ? named(theme) : "All findings"),
    sides(theme).map((own, side) => comparedCell(own, products[side], theme)));
  return card("Compare",
    h("div.menus", null, SIDES.map((key, side) =>
      menu(["First", "Second", "Third"][side], key, [...new Set([...names, ...products])], chosen[side], side === 2 && "None"))),
    h("table.comparison", null,
      h("thead", null, h("tr", null, h("td"), products.map((name) => h("th", { scope: "col" }, named(name))))),
      h("tbody", null, [null, ...shown].map(line))),
    more);
}

function comparedCell(rows, product, theme) {
  const label = h("div.side", null, named(product));
  if (!rows.length) return h("td", null, label, note("Nothing said"));
  const counts = tally(rows);
  const filters = { product, ...(theme && { theme }) };
  const best = ["positive", "negative"].map((felt) => theme && rows.find((row) => row.sentiment === felt));
  return h("td", null, label, headline(`Net ${signed(counts.net)}`, counts, filters),
    balance(counts, counts.findings, filters), best.filter(Boolean).map(quote));
}
