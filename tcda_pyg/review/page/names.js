// The view in which names are merged and split.

import { $, ask, button, counted, element, warn } from "./shared.js";

const SHOWN = 60;
let names;
let kind = "products";
let merging = null;
const search = element("input", { type: "search", "aria-label": "Search the names", placeholder: "Search the names", oninput: drawGroups });
const groups = element("div");
const undo = button("Undo", () => send({ action: "undo" }));

export async function showNames() {
  names = await ask("names");
  merging = null;
  const choice = (own) =>
    element("label", {}, element("input", { type: "radio", name: "kind", checked: own === kind, onchange: () => ((kind = own), (merging = null), drawGroups()) }), ` ${own[0].toUpperCase()}${own.slice(1)}`);
  $("main").replaceChildren(
    element("h1", {}, "Names"),
    element("p.note", {}, "The report counts each line as one. Merge two lines that mean the same, or split off a spelling that does not."),
    element("div.controls", {}, choice("products"), choice("aspects"), search, undo),
    groups,
  );
  drawGroups();
}

async function send(change, focused) {
  try {
    names = await ask("names", "PUT", { ...change, kind, revision: names.revision });
    $("#saved").textContent = "Saved";
    warn(null);
  } catch (error) {
    $("#saved").textContent = "Not saved";
    warn(`Your last change is not saved. ${error.message}.`);
    names = await ask("names").catch(() => names);
  }
  setMerging(null, focused);
}

function setMerging(name, focused = name) {
  merging = name;
  drawGroups();
  const row = [...groups.querySelectorAll("li")].find((own) => own.dataset.name === focused);
  (row?.querySelector("input, .merge") ?? search).focus();
}

function drawGroups() {
  const typed = search.value.trim().toLowerCase();
  const matching = names[kind].filter(({ name, spellings }) => [name, ...spellings.map(([own]) => own)].some((own) => own.toLowerCase().includes(typed)));
  const more = matching.length - SHOWN;
  undo.disabled = !names.undoable;
  groups.replaceChildren(
    element("ul.list.names", {}, matching.slice(0, SHOWN).map(drawGroup)),
    element("p.note", {}, more > 0 ? `Search to see the other ${more}.` : matching.length ? "" : "No name matches."),
  );
}

function drawGroup({ name, findings, spellings }) {
  const splitter = ([own, count]) =>
    button([own, element("small", {}, count), "✕"], () => send({ action: "split", name: own }, own), { class: "chip", "aria-label": `Split off ${own}`, title: "Split off" });
  const [[only]] = spellings;
  return element(
    "li", { "data-name": name },
    element("span.name", {}, element("b", {}, name), element("small", {}, counted(findings, "finding"))),
    element("span.spellings", {}, (spellings.length > 1 || only !== name) && spellings.map(splitter)),
    merging === name ? drawMerger(name) : button("Merge…", () => setMerging(name), { class: "merge", "aria-label": `Merge or rename ${name}` }),
  );
}

function drawMerger(name) {
  const others = names[kind].filter((own) => own.name !== name).map((own) => element("option", { value: own.name }));
  const input = element("input", { list: "others", required: true, "aria-label": `Count ${name} as`, placeholder: "Another name, or a new one" });
  const onsubmit = (event) => {
    event.preventDefault();
    send({ action: "merge", name, into: input.value }, input.value.trim());
  };
  const cancel = () => setMerging(null, name);
  return element(
    "form.controls", { onsubmit, onkeydown: (event) => void (event.key === "Escape" && cancel()) },
    "Count as", input, element("datalist", { id: "others" }, others), element("button.primary", {}, "Merge"), button("Cancel", cancel),
  );
}
