const form = document.querySelector("form");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const sentiments = ["positive", "negative", "neutral"];

function applyFilters() {
  const { product, sentiment, score, least } = form.elements;
  least.value = Number(score.value).toFixed(2);
  const shown = new Set();
  const rows = [];
  for (const group of all(".group")) {
    for (const item of all("li", group)) {
      item.hidden =
        (product.value !== "" && product.value !== group.dataset.target) ||
        (sentiment.value !== "" && sentiment.value !== item.dataset.sentiment) ||
        Number(item.dataset.score) < Number(score.value);
      if (!item.hidden) shown.add(item.dataset.finding);
    }
    for (const box of [group, ...all("details", group)]) {
      const items = all("li:not([hidden])", box);
      box.hidden = items.length === 0;
      rows.push([box.querySelector(".row"), items]);
    }
  }
  const most = rows.reduce((best, [, items]) => Math.max(best, items.length), 1);
  for (const [row, items] of rows) {
    for (const name of sentiments) {
      const count = items.filter((item) => item.dataset.sentiment === name).length;
      const cell = row.querySelector(`.count.${name}`);
      cell.textContent = count;
      cell.classList.toggle("zero", count === 0);
      row.querySelector(`.bar .${name}`).style.width = `${(100 * count) / most}%`;
    }
  }
  for (const chip of all(".chip[data-finding]")) chip.hidden = !shown.has(chip.dataset.finding);
  for (const mark of all("mark[data-findings]")) {
    mark.classList.toggle("off", !mark.dataset.findings.split(" ").some((n) => shown.has(n)));
  }
  const filtered = product.value !== "" || sentiment.value !== "" || Number(score.value) > 0;
  for (const thread of all(".thread")) {
    thread.hidden = filtered && !thread.querySelector(".chip:not([hidden])");
  }
  document.getElementById("shown").textContent = shown.size;
}

form.addEventListener("input", applyFilters);
applyFilters();
