// The embedded tables: unpacking, searching, sorting and saving. Cells are text, as the result files hold them.
const byText = new Intl.Collator("en", { numeric: true }).compare;

class Column {
  constructor(name, cells, isNumeric) {
    Object.assign(this, { name, cells, isNumeric });
  }

  // Long tables repeat few names, so each is matched once.
  get distinct() {
    if (!this.index) {
      const codeOf = new Map();
      const codes = new Uint32Array(this.cells.length);
      this.cells.forEach((cell, row) => {
        if (!codeOf.has(cell)) codeOf.set(cell, codeOf.size);
        codes[row] = codeOf.get(cell);
      });
      const values = [...codeOf.keys()];
      this.index = { codes, values, parsed: [] };
    }
    return this.index;
  }

  // For each distinct value. Few hold the term's clue, and only those are parsed.
  matchValues(term) {
    const { values, parsed } = this.distinct;
    return Uint8Array.from(values, (value, at) => (term.clue.test(value) ? term.match((parsed[at] ??= parseText(value))) : NONE));
  }

  // Lowers each row's entry of `matches` to what this column offers. A number matches only as a whole.
  match(term, matches) {
    if (this.isNumeric) {
      if (/\d/.test(term.text ?? "")) {
        this.cells.forEach((cell, row) => cell === term.text && (matches[row] = Math.min(matches[row], MENTION)));
      }
      return;
    }
    const [{ codes }, ofValue] = [this.distinct, this.matchValues(term)];
    for (let row = 0; row < codes.length; row++) matches[row] = Math.min(matches[row], ofValue[codes[row]]);
  }

  // A number for each row that orders it; NaN for an empty cell.
  get sortKeys() {
    if (this.isNumeric) return (this.keys ??= Float64Array.from(this.cells, toNumber));
    const { codes, values } = this.distinct;
    const places = new Map([...values].sort(byText).map((value, place) => [value, value ? place : NaN]));
    return Float64Array.from(codes, (code) => places.get(values[code]));
  }

  get heading() {
    return unprotected(this.name).replaceAll("_", " ");
  }

  shown(row) {
    const cell = this.cells[row];
    if (!this.isNumeric) return unprotected(cell);
    const number = toNumber(cell);
    if (!Number.isFinite(number) || !number || /^-?\d+$/.test(cell)) return cell;
    if (Math.abs(number) < 1e-3 || Math.abs(number) >= 1e12) return number.toExponential(1);
    return Math.abs(number) >= 1e3 ? number.toFixed(0) : String(Number(number.toPrecision(3)));
  }
}

// The files put an apostrophe before what a spreadsheet would run as a formula.
function unprotected(cell) {
  return cell.replace(/^'(?=[=+@-])/, "");
}

function toNumber(cell) {
  return cell ? Number(cell.replace("inf", "Infinity")) : NaN;
}

class Table {
  // `element` is the script element that holds the table, gzipped, and what the page says of it.
  constructor(element) {
    this.element = element;
    Object.assign(this, JSON.parse(element.dataset.about));
  }

  load() {
    return (this.loading ??= this.unpack());
  }

  async unpack() {
    const packed = new Blob([bytesOf(this.element.textContent)]).stream();
    const columns = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).json();
    this.columns = columns.map(({ name, cells, numeric }) => new Column(name, cells, numeric));
    this.allRows = Array.from({ length: this.rows }, (_, row) => row);
    return this;
  }

  // The rows that answer the terms no worse than `worst`, the best matches first.
  find(terms, worst = PART) {
    const matches = new Uint8Array(this.rows);
    for (const term of terms) {
      const ofTerm = new Uint8Array(this.rows).fill(NONE);
      for (const column of this.columns) column.match(term, ofTerm);
      ofTerm.forEach((match, row) => (matches[row] = Math.max(matches[row], match)));
    }
    const byMatch = [[], [], [], [], []];
    matches.forEach((match, row) => match <= worst && byMatch[match].push(row));
    return byMatch.flat();
  }

  // Empty cells come last in either direction.
  sorted(rows, column, sign) {
    const keys = this.columns[column].sortKeys;
    const filled = rows.filter((row) => !Number.isNaN(keys[row]));
    filled.sort((a, b) => sign * ((keys[a] > keys[b]) - (keys[a] < keys[b])));
    return filled.concat(rows.filter((row) => Number.isNaN(keys[row])));
  }

  asText(rows) {
    const blank = this.columns.length === 1 ? '""' : "";
    const quoted = (cell) => (/[\t\n\r"]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell || blank);
    const line = (cellOf) => `${this.columns.map((column) => quoted(cellOf(column))).join("\t")}\n`;
    return line((column) => column.name) + rows.map((row) => line((column) => column.cells[row])).join("");
  }
}

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

function saveAs(name, content) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([content])), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
