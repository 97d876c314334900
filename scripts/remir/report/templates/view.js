// A table on the screen, where only the rows on view are drawn, and on paper.
const ROW_HEIGHT = 29; // pixels: a first guess, since rows are measured once drawn
const WIDE_COLUMN = 30; // characters; such columns share what room is left, and wrap
const ROWS_MEASURED = 500;
const ROWS_WITHOUT_FILTER = 8;
const ROWS_PRINTED = 25;
const PRINTED_WIDTH = 140; // characters across a page

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

class TableView {
  // `state` holds the filter and the order; `among` the rows to start from, if not all.
  constructor(host, table, { state = {}, among = null, onChange = () => {} } = {}) {
    Object.assign(this, { host, table, state, among, onChange });
    host.replaceChildren(document.getElementById("table-view").content.cloneNode(true));
    host.view = this;
    this.part = (selector) => host.querySelector(selector);
    this.scroller = this.part(".scroll");
    this.drawn = new Map();

    const filter = this.part("input");
    filter.hidden = (among?.length ?? table.rows) <= ROWS_WITHOUT_FILTER;
    filter.value = state.filter ?? "";
    filter.addEventListener("input", () => this.change({ filter: filter.value }));
    this.part(".save").addEventListener("click", () => this.save());
    this.part(".more-columns").addEventListener("click", () => this.showMoreColumns());
    this.part("tbody").addEventListener("click", (event) => event.target.closest("tr")?.classList.toggle("whole"));
    this.scroller.addEventListener("scroll", () => this.countHiddenColumns());
    this.resizes = new ResizeObserver(() => this.countHiddenColumns());
    this.resizes.observe(this.scroller);
    this.part(".shortened").append(...(table.shortened ? [table.shortened, " ", outsideLink(table.file)] : []));
    this.update();
  }

  change(state) {
    Object.assign(this.state, state);
    this.update();
    this.onChange();
  }

  update() {
    const { table, among, state } = this;
    const terms = parseQuery(state.filter ?? "");
    let rows = among ?? table.allRows;
    const all = rows.length;
    if (terms.length) {
      const allowed = among && new Set(among);
      rows = table.find(terms).filter((row) => !allowed || allowed.has(row));
    }
    this.rows = state.sign ? table.sorted(rows, state.column, state.sign) : rows;
    const count = counted(all, "row");
    this.part("output").textContent = terms.length ? `${rows.length.toLocaleString("en")} of ${count}` : count;
    this.part(".save").disabled = !rows.length;
    this.part("table").ariaRowCount = rows.length + 1;
    this.drawHead();
    this.startDrawing();
  }

  drawHead() {
    if (!this.widths) {
      this.widths = this.table.columns.map((column) => this.widthOf(column));
      this.part("thead tr").append(...this.table.columns.map((column, place) => this.heading(column, place)));
      this.part("table").style.width = `${this.widths.reduce((sum, width) => sum + width)}ch`;
    }
    [...this.part("thead tr").cells].forEach((cell, place) => {
      cell.ariaSort = place === this.state.column ? { 1: "ascending", "-1": "descending" }[this.state.sign] : null;
    });
  }

  widthOf(column) {
    const rows = this.among ?? this.table.allRows;
    const step = Math.ceil(rows.length / ROWS_MEASURED);
    let longest = 0;
    for (let at = 0; at < rows.length; at += at < ROWS_MEASURED ? 1 : step) {
      const text = column.shown(rows[at]);
      // Capitals, as in gene symbols, are wider than the digit that defines a character's width.
      longest = Math.max(longest, text.length + (text.match(/[A-Z]/g)?.length ?? 0) / 4);
    }
    const heading = Math.max(...column.name.split(/[_\s]/).map((word) => word.length + 1), column.name.length / 2);
    return Math.min(Math.ceil(Math.max(longest, heading)) + 3, WIDE_COLUMN);
  }

  heading(column, place) {
    const button = element("button", { type: "button" }, column.heading);
    button.addEventListener("click", () => {
      this.change({ column: place, sign: this.state.column === place ? -this.state.sign : 1 });
    });
    const cell = element("th", { className: column.isNumeric ? "n" : "", scope: "col" }, button);
    if (this.widths[place] < WIDE_COLUMN) cell.style.width = `${this.widths[place]}ch`;
    return cell;
  }

  startDrawing() {
    const { Virtualizer, elementScroll, observeElementOffset, observeElementRect } = TanStackVirtual;
    this.stopDrawing?.();
    this.drawn.clear();
    this.part("tbody").replaceChildren();
    this.scroller.scrollTop = 0;
    this.virtualizer = new Virtualizer({
      count: this.rows.length,
      estimateSize: () => ROW_HEIGHT,
      overscan: 15,
      getScrollElement: () => this.scroller,
      scrollToFn: elementScroll,
      observeElementOffset,
      observeElementRect,
      onChange: () => (this.frame ??= requestAnimationFrame(() => this.drawRows())),
    });
    this.stopDrawing = this.virtualizer._didMount();
    this.virtualizer._willUpdate();
    this.drawRows();
  }

  drawRows() {
    this.frame = null;
    const items = this.virtualizer.getVirtualItems();
    const body = this.part("tbody");
    for (const [index, row] of this.drawn) {
      if (items.some((item) => item.index === index)) continue;
      row.remove();
      this.drawn.delete(index);
    }
    // Padding stands for the rows above and below those that are drawn.
    const below = this.virtualizer.getTotalSize() - (items.at(-1)?.end ?? 0);
    this.part("table").style.setProperty("--above", `${items[0]?.start ?? 0}px`);
    this.part("table").style.setProperty("--below", `${below}px`);
    const added = items.filter(({ index }) => !this.drawn.has(index));
    for (const { index } of added) {
      const row = this.row(this.rows[index], this.table.columns);
      row.dataset.index = index;
      row.ariaRowIndex = index + 2;
      body.insertBefore(row, [...body.rows].find((other) => other.dataset.index > index) ?? null);
      this.drawn.set(index, row);
    }
    for (const { index } of added) this.virtualizer.measureElement(this.drawn.get(index));
  }

  row(row, columns) {
    const cells = columns.map((column) => {
      const cell = element("td", { className: column.isNumeric ? "n" : "" }, element("div", {}, column.shown(row)));
      if (column.name === "verdict") cell.dataset.verdict = column.cells[row];
      return cell;
    });
    return element("tr", {}, ...cells);
  }

  countHiddenColumns() {
    const frame = this.scroller.getBoundingClientRect();
    const boxes = [...this.part("thead tr").cells].map((cell) => cell.getBoundingClientRect());
    const right = boxes.filter((box) => box.right > frame.right + 1).length;
    const left = boxes.filter((box) => box.left < frame.left - 1).length;
    const cue = this.part(".more-columns");
    cue.hidden = !right && !left;
    cue.textContent = right ? `${counted(right, "more column")} →` : `← ${counted(left, "more column")}`;
  }

  showMoreColumns() {
    const { scrollLeft, clientWidth, scrollWidth } = this.scroller;
    this.scroller.scrollLeft = scrollLeft + clientWidth >= scrollWidth - 1 ? 0 : scrollLeft + 0.8 * clientWidth;
  }

  save() {
    const isAll = this.rows.length === this.table.total;
    const stem = this.table.file.replace(/\.tsv(\.gz)?$/, "").replaceAll("/", "_");
    saveAs(`${stem}${isAll ? "" : "_part"}.tsv`, this.table.asText(this.rows));
  }

  // Paper does not scroll: columns that do not fit go on in a further table, which repeats those that name a row.
  drawForPrint() {
    const naming = this.table.columns[1]?.isNumeric === false ? [0, 1] : [0];
    const groups = [[...naming]];
    for (let place = naming.length; place < this.widths.length; place++) {
      const width = groups.at(-1).reduce((sum, other) => sum + this.widths[other], this.widths[place]);
      if (width > PRINTED_WIDTH) groups.push([...naming]);
      groups.at(-1).push(place);
    }
    const rows = this.rows.slice(0, ROWS_PRINTED);
    const tables = groups.map((places, before) => {
      const columns = places.map((place) => this.table.columns[place]);
      const whole = places.reduce((sum, place) => sum + this.widths[place], 0);
      const headings = columns.map((column, at) => {
        const style = `width: ${(100 * this.widths[places[at]]) / whole}%`;
        return element("th", { className: column.isNumeric ? "n" : "", style }, column.heading);
      });
      const head = element("thead", {}, element("tr", {}, ...headings));
      const caption = element("caption", {}, before ? "The same rows, further columns" : "");
      return element("table", {}, caption, head, element("tbody", {}, ...rows.map((row) => this.row(row, columns))));
    });
    const notes = [
      this.state.filter && `Filtered by “${this.state.filter}”.`,
      rows.length < this.rows.length && `The first ${rows.length} of ${counted(this.rows.length, "row")} are printed.`,
    ];
    this.part(".printed").replaceChildren(...tables, element("p", { className: "small" }, notes.filter(Boolean).join(" ")));
  }

  close() {
    this.stopDrawing();
    this.resizes.disconnect();
  }
}

function outsideLink(file) {
  const href = file.split("/").map(encodeURIComponent).join("/");
  return element("a", { className: "outside", href }, `${file} (in the results folder, not in this page)`);
}
