const byText = new Intl.Collator("en", { numeric: true }).compare;

function compare(a, b) {
  const [x, y] = [a, b].map((text) => Number(text.replace(/^(-?)inf$/, "$1Infinity")));
  return Number.isNaN(x) || Number.isNaN(y) ? byText(a, b) : (x > y) - (x < y);
}

function sortBy(heading, body) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const rows = [...body.rows].map((row) => [row.cells[heading.cellIndex].textContent, row]);
  // Empty cells come last in either direction.
  rows.sort(([a], [b]) => !a - !b || sign * compare(a, b));
  for (const [, row] of rows) body.append(row);
}

function filterBy(query, body, counter) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  let shown = 0;
  for (const row of body.rows) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
    shown += !row.hidden;
  }
  counter.textContent = words.length ? `${shown} of ${body.rows.length} match` : "";
}

for (const table of document.querySelectorAll(".table")) {
  const body = table.querySelector("tbody");
  for (const heading of table.querySelectorAll("th")) heading.addEventListener("click", () => sortBy(heading, body));
  table.querySelector("input")?.addEventListener("input", (event) => {
    filterBy(event.target.value, body, table.querySelector("output"));
  });
}
