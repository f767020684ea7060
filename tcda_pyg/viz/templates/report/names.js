function names(rows) {
  const spellings = (own, column, filters) => ranked(own, (row) => valueIn(data.groups[column], row.number)).map(([spelling, uses]) =>
    h("a.spelling", { href: quotesOf({ ...filters, [column]: spelling }) }, named(spelling), " ", h("small", null, figure(uses.length))));
  const entry = (key, column) => ([name, own]) => {
    const filters = { [key]: name };
    return h("li", null, h("a", { href: quotesOf(filters) }, h("b", null, named(name))), spellings(own, column, filters));
  };
  const [products, more] = limited("names", ranked(rows.filter((row) => row.product !== NO_PRODUCT), "product"), 40, 100);
  const theme = ([name, own]) => {
    const [aspects, rest] = limited(`theme ${name}`, ranked(own, "aspect"), 5, 50);
    return [h("h3", null, headline(named(name), tally(own), { theme: name })),
      h("ul.names", null, aspects.map(entry("aspect", "aspect_words"))), rest];
  };
  const [themes, moreThemes] = limited("named themes", ranked(rows.filter((row) => row.theme !== OVERALL), "theme"), 20);
  return [
    note("Each name stands before the spellings that count as it. To merge or split names, or to move an aspect, edit the ",
      h("code", null, ".groups.yaml"), " file beside the saved findings, and run ", h("code", null, "tcda report"), " on those findings."),
    h("div.columns", null,
      card("Products", h("ul.names", null, products.map(entry("product", "target"))), more),
      card("Themes and their aspects", themes.map(theme), moreThemes)),
  ];
}
