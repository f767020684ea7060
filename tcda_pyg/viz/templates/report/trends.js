const DAY = 86_400_000;
const MOST_PERIODS = 400;
const shifted = (day, days) => new Date(Date.parse(day) + days * DAY).toISOString().slice(0, 10);
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const monthOf = (day) => `${MONTHS[day.slice(5, 7) - 1]} ${day.slice(0, 4)}`;
const quarterOf = (day) => Math.ceil(day.slice(5, 7) / 3);
const dayOf = (day) => `${Number(day.slice(8))} ${monthOf(day)}`;

// Where each period starts, how many days from there always reach the next one, and its name.
const PERIODS = {
  day: { start: (day) => day, days: 1, label: dayOf },
  week: { start: (day) => shifted(day, -((new Date(day).getUTCDay() + 6) % 7)), days: 7, label: dayOf },
  month: { start: (day) => `${day.slice(0, 8)}01`, days: 31, label: monthOf },
  quarter: {
    start: (day) => `${day.slice(0, 5)}${["01", "04", "07", "10"][quarterOf(day) - 1]}-01`,
    days: 92,
    label: (day) => `Q${quarterOf(day)} ${day.slice(0, 4)}`,
  },
  year: { start: (day) => `${day.slice(0, 5)}01-01`, days: 366, label: (day) => day.slice(0, 4) },
};

const trends = (rows) => [overTime(rows), splitByColumn(rows)];

function overTime(rows) {
  const dated = rows.filter((row) => row.post.day);
  if (!dated.length) return card("Over time", note("These posts have no dates."));
  const days = [...new Set(dated.map((row) => row.post.day))].sort();
  const length = (Date.parse(days.at(-1)) - Date.parse(days[0])) / DAY;
  const names = Object.keys(PERIODS).filter((name) => name === "year" || length / PERIODS[name].days < MOST_PERIODS);
  const name = names.includes(state.period) ? state.period : names.find((own) => length <= data.periods[own]);
  const { start, days: stride, label } = PERIODS[name];

  const periods = [];
  for (let from = start(days[0]); Date.parse(from) <= Date.parse(days.at(-1));) {
    const next = start(shifted(from, stride));
    // A period that a filter cuts short leads only to the quotes that it counts.
    const filters = { from: [from, state.from ?? ""].sort()[1], to: [shifted(next, -1), state.to ?? "9"].sort()[0] };
    periods.push({ from, label: label(from), filters });
    from = next;
  }
  const starts = new Map(days.map((day) => [day, start(day)]));
  const byPeriod = (own) => groupBy(own, (row) => starts.get(row.post.day));
  const products = ranked(dated, "product");
  const key = products.length > 1 ? "product" : "theme";
  const [groups, more] = limited("trend", key === "product" ? products : themesOf(dated), 6, 10);
  const line = ([group, own]) => {
    const cells = byPeriod(own);
    return h("tr", null, h("th", { scope: "row" }, named(group)),
      periods.map((p) => heatCell(cells.get(p.from), `${group}, ${p.label}`, { [key]: group, ...p.filters })));
  };
  const undated = rows.length - dated.length;
  return card("Over time",
    h("div.menus", null, menu("Period", "period", names, name)),
    note(h("b.positive", null, "Positive"), " findings rise above the line and ", h("b.negative", null, "negative"),
      ` ones hang below it. Underneath is each ${key}’s net sentiment. `,
      undated > 0 && `Left out for lack of a date: ${counted(undated, "finding")}.`),
    scroller("Over time", h("table.matrix.timeline", null,
      h("thead", null, chartRow(periods, byPeriod(dated)),
        h("tr", null, h("td"), periods.map((p) => h("th", { scope: "col" }, p.label.replace(/ (?=\d{4})/, "\n"))))),
      h("tbody", null, groups.map(line)))),
    more);
}

function chartRow(periods, rowsIn) {
  const counts = periods.map(({ from }) => tally(rowsIn.get(from) ?? []));
  const most = (sentiment) => Math.max(...counts.map((own) => own[sentiment]));
  const unit = 10 / Math.max(1, most("positive") + most("negative"));
  const half = (period, own, sentiment) => h(`div.half.${sentiment}`, { style: `height: ${most(sentiment) * unit + 1.4}rem` },
    own[sentiment] > 0 && h("a", {
      href: quotesOf({ ...period.filters, sentiment }),
      "aria-label": `${period.label}: ${own[sentiment]} ${sentiment}`,
    }, figure(own[sentiment]), h("i", { style: `height: ${own[sentiment] * unit}rem` })));
  return h("tr.chart", null, h("th", { scope: "row" }, "Findings"), periods.map((period, index) =>
    h(`td.${counts[index].thin ? "thin" : ""}`, null, ["positive", "negative"].map((s) => half(period, counts[index], s)))));
}

function splitByColumn(rows) {
  const title = "Split by a column";
  if (!data.columns.length) return card(title, note("The export has no other column whose values several posts share."));
  const telling = data.columns.find(({ name }) => /rating|stars|source|subreddit|channel|platform/i.test(name));
  const column = columnNamed(state.column ?? state.by) ?? telling ?? data.columns[0];
  const groups = groupBy(rows, (row) => valueIn(column, row.number));
  const values = column.values.filter((value) => groups.has(value));
  const [shown, more] = limited("split", values.map((value) => [value, groups.get(value)]), 12);
  const filtersOf = (value) => ({ column: column.name, value });
  const names = state.column ? [column.name] : data.columns.map(({ name }) => name);
  return card(title, h("div.menus", null, menu("Column", "by", names, column.name)),
    h("div.spread", null, balances(shown, filtersOf)), heatTable(column.name, shown, filtersOf), more);
}
