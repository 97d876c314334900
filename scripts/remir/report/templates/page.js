// What the reader can do on the page: search, unfold, enlarge, save and print.
const TYPING_PAUSE = 200; // milliseconds
const MOST_SUGGESTIONS = 8;
const MOST_SENTENCES = 40;
const TABLES = new Map([...document.querySelectorAll("script[data-about]")].map((one) => [one.id, new Table(one)]));
const folds = [...document.querySelectorAll("details")];
const searchBox = document.getElementById("search-box");
const found = document.getElementById("found");

// Kept with the history entry, so that Back and Reload bring back each filter together with its rows.
const state = history.state ?? { search: "", tables: {} };

function remember() {
  state.open = folds.map((fold) => fold.open);
  history.replaceState(state, "");
}

async function showOpenTables() {
  const hosts = [...document.querySelectorAll(".table[data-table]")];
  for (const [place, host] of hosts.entries()) {
    if (host.dataset.started || host.closest("details:not([open])")) continue;
    host.dataset.started = true;
    const table = await TABLES.get(host.dataset.table).load();
    new TableView(host, table, { state: (state.tables[place] ??= {}), onChange: remember });
  }
}

async function search() {
  const typed = (state.search = searchBox.value);
  remember();
  const terms = parseQuery(typed);
  const tables = terms.length ? [...TABLES.values()].filter((table) => table.searched) : [];
  if (tables.length && !found.hasChildNodes()) found.append(element("p", { className: "small" }, "Searching…"));
  await Promise.all(tables.map((table) => table.load()));
  if (typed !== searchBox.value) return;

  // Where a name is found whole, names that only contain it are offered and not mixed in.
  const queries = [terms, ...otherNames(terms).map(parseQuery)];
  const find = (table, worst) => [...new Set(queries.flatMap((query) => table.find(query, worst)))];
  let hits = tables.map((table) => ({ table, rows: find(table, MENTION) })).filter(({ rows }) => rows.length);
  if (!hits.length) hits = tables.map((table) => ({ table, rows: find(table, PART) })).filter(({ rows }) => rows.length);

  for (const host of found.querySelectorAll(".table")) host.view?.close();
  found.replaceChildren(...(terms.length ? [tally(typed, hits, tables), suggestions(terms, tables)] : []));
  // The miRNAs' evidence leads if a miRNA was asked for, and comes last if it only mentions a gene or disease.
  const evidence = TABLES.get("mirnas.tsv");
  const isAbout = terms.length && find(evidence, SYNONYM).length;
  if (!isAbout) hits.sort((a, b) => (a.table === evidence) - (b.table === evidence));
  hits.forEach(({ table, rows }, place) => {
    const isEntry = isAbout && table === evidence && rows.length <= MOST_SENTENCES;
    found.append(isEntry ? entry(table, rows) : hit(table, rows, place < 2));
  });
  found.dataset.query = typed;
}

// The names that the run's analyses use for a miRNA that miRBase has renamed.
function otherNames(terms) {
  if (terms.length !== 1) return [];
  return RULES.renamed.filter((names) => names.some((name) => terms[0].match(parseText(name)) <= SYNONYM)).flat();
}

function tally(typed, hits, tables) {
  const rows = hits.reduce((sum, one) => sum + one.rows.length, 0);
  const partial = tables.filter((table) => table.rows < table.total).length;
  const sentences = [
    rows ? `“${typed}” is in ${counted(rows, "row")} of ${counted(hits.length, "table")}.` : `“${typed}” is in no table of this page.`,
    partial ? `The page holds only part of ${counted(partial, "large table")}; “remir show” reads them whole.` : "",
  ];
  return element("p", { role: "status" }, sentences.join(" "));
}

function suggestions(terms, tables) {
  const matches = new Map();
  for (const column of tables.flatMap((table) => table.columns).filter(({ name }) => RULES.nameColumns.includes(name))) {
    const [first, ...others] = terms.map((term) => column.matchValues(term));
    first.forEach((ofFirst, at) => {
      const match = others.reduce((worst, ofOther) => Math.max(worst, ofOther[at]), ofFirst);
      if (match > SAME && match < NONE) matches.set(column.distinct.values[at], match);
    });
  }
  const names = [...matches.keys()].sort((a, b) => matches.get(a) - matches.get(b) || a.length - b.length || byText(a, b));
  const buttons = names.slice(0, MOST_SUGGESTIONS).map((name) => {
    const onclick = () => ((searchBox.value = name), search());
    return element("button", { type: "button", className: "chip", onclick }, name);
  });
  return element("p", { className: "small similar", hidden: !names.length }, "Similar names: ", ...buttons);
}

// A miRNA's entry: what each analysis says of it, as sentences.
function entry(table, rows) {
  const cell = (name, row) => table.columns.find((column) => column.name === name).shown(row);
  const lists = new Map();
  for (const row of rows) {
    const place = RULES.analyses[`${cell("study", row)}/${cell("analysis", row)}`];
    if (!lists.has(place)) lists.set(place, element("ul"));
    const kind = element("span", { className: "label" }, RULES.kinds[cell("kind", row)]);
    kind.dataset.kind = cell("kind", row);
    lists.get(place).append(element("li", {}, kind, " ", element("b", {}, cell("name_in_analysis", row)), ": ", cell("evidence", row)));
  }
  const parts = [...lists].flatMap(([place, list]) => [element("h4", {}, place), list]);
  return element("div", { className: "answer entry" }, ...parts);
}

function hit(table, rows, open) {
  const host = element("div", { className: "table" });
  const count = element("span", { className: "label" }, counted(rows.length, "row"));
  const title = element("summary", {}, table.title, " ", count, " ", element("span", { className: "small" }, table.place));
  const caption = element("p", { className: "caption" }, table.caption.replaceAll("`", ""));
  const fold = element("details", { className: "exhibit", open }, title, caption, host);
  fold.addEventListener("toggle", () => fold.open && !host.view && new TableView(host, table, { among: rows }));
  return fold;
}

function enlarge(image) {
  const dialog = document.getElementById("enlarged");
  dialog.querySelector("div").replaceChildren(element("img", { src: image.src, alt: image.alt }));
  dialog.querySelector("p").textContent = image.alt;
  dialog.showModal();
}

// A page cannot ask whether a file exists, but it can try a picture of the same folder.
function followIfPresent(link) {
  const probe = new Image();
  probe.onload = () => location.assign(link.href);
  probe.onerror = () => {
    const file = decodeURIComponent(link.getAttribute("href"));
    link.replaceWith(element("span", { className: "absent" }, `${file} did not come with this page. Ask its sender for it.`));
  };
  probe.src = RULES.probe;
}

function reveal() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target?.scrollIntoView();
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("a, button");
  if (control?.matches(".enlarge")) enlarge(control.closest("figure").querySelector("img"));
  if (control?.matches(".save-figure")) {
    saveAs(control.dataset.name, bytesOf(control.closest("figure").querySelector("img").src.split(",")[1]));
  }
  if (control?.matches(".save-text")) saveAs(control.dataset.of, document.getElementById(control.dataset.of).textContent);
  if (control?.matches(".outside") && RULES.probe) {
    event.preventDefault();
    followIfPresent(control);
  }
  if (control?.matches("#unfold")) {
    const open = folds.some((fold) => !fold.open);
    for (const fold of folds) fold.open = open;
    control.textContent = open ? "Fold all" : "Unfold all";
  }
});
document.addEventListener("toggle", () => document.readyState === "complete" && showOpenTables(), true);
// Browsers limit how often the history may be written, and "Unfold all" toggles a hundred parts.
let remembering;
document.addEventListener("toggle", () => (clearTimeout(remembering), (remembering = setTimeout(remember, 50))), true);
addEventListener("hashchange", () => (reveal(), remember()));
addEventListener("beforeprint", () => document.querySelectorAll(".table").forEach((host) => host.view?.drawForPrint()));

let typing;
searchBox.addEventListener("input", () => (clearTimeout(typing), (typing = setTimeout(search, TYPING_PAUSE))));
for (const image of document.querySelectorAll("img[data-copy-of]")) image.src = document.getElementById(image.dataset.copyOf).src;
if (state.open) folds.forEach((fold, place) => (fold.open = state.open[place]));
else if (location.hash) reveal();
searchBox.value = state.search;
// The first screen is painted before any table is unpacked.
addEventListener("load", () => setTimeout(() => (showOpenTables(), state.search && search())));
searchBox.addEventListener("focus", () => TABLES.forEach((table) => table.load()), { once: true });
