"""`remir show NAME`: what a finished run knows of a miRNA, gene or disease.

It reads the tables whole, and starts at once because it imports no library.
"""

import csv
import gzip
import io
import json
import re
import shutil
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from remir.errors import InputError
from remir.report.names import NAME_COLUMNS, NUMBER, SAME_WORD, Match, Query, fold

CONTENTS = "work/contents.json"
"""Within a results folder: the tables that the report lists, and the other names of renamed miRNAs."""
MIRNAS = "mirnas.tsv"
USUAL_ROWS = 5
LONGEST_CELL = 40
MOST_SIMILAR = 8
Row = dict[str, str]


@dataclass(frozen=True)
class Hit:
    table: dict[str, Any]
    """Its `file`, `title`, `place` and `is_of_paper`."""
    rows: list[tuple[Match, Row]]


def latest_results(folder: Path) -> Path:
    """The run whose report was written last, in the folder or up to three levels below it."""
    patterns = (f"{'*/' * depth}{CONTENTS}" for depth in range(4))
    found = [path for pattern in patterns for path in folder.glob(pattern)]
    if not found:
        raise InputError(f"There is no finished run in {folder.absolute()}. Name its folder with --results.")
    return max(found, key=lambda path: path.stat().st_mtime).parents[1]


def look_up(typed: str, results: Path) -> tuple[list[Hit], list[str]]:
    """The rows of every table that answer, and similar names. Names that only contain it count if none is it."""
    contents = json.loads((results / CONTENTS).read_bytes())
    query = Query(typed)
    if not query.mirnas and not query.words:
        raise InputError(f"{typed!r} is not a name. Try a miRNA, gene or disease, as in `remir show miR-21`.")
    renamed = [names for names in contents["renamed"] if query.match(names) <= Match.SYNONYM]
    queries = [query, *(Query(name) for names in renamed for name in names)]
    hits = [Hit(table, _search(results / table["file"], queries)) for table in contents["tables"]]

    is_found_whole = any(match <= Match.MENTION for hit in hits for match, _ in hit.rows)
    worst = Match.MENTION if is_found_whole else Match.PART
    left_out = (row for hit in hits for match, row in hit.rows if match > worst)
    names = {row[column] for row in left_out for column in NAME_COLUMNS if column in row}
    similar = sorted((name for name in names if query.match([name]) == Match.PART), key=_shortest_first)
    hits = [replace(hit, rows=[(match, row) for match, row in hit.rows if match <= worst]) for hit in hits]
    hits = [hit for hit in hits if hit.rows]
    # The miRNAs' evidence comes last if it only mentions a gene or disease.
    hits.sort(key=lambda hit: hit.table["file"] == MIRNAS and hit.rows[0][0] >= Match.MENTION)
    return hits, similar[:MOST_SIMILAR]


def describe(typed: str, results: Path, rows: int | None = None) -> list[str]:
    """Lines. Without `rows`, a few of each table, and only a count for the tables of the papers' methods."""
    return list(map(_printable, _lines(typed, results, rows)))


def _lines(typed: str, results: Path, rows: int | None) -> Iterator[str]:
    hits, similar = look_up(typed, results)
    width = shutil.get_terminal_size((120, 24)).columns
    ours = [hit for hit in hits if not hit.table["is_of_paper"]]
    printed = hits if rows or not ours else ours
    yield f"{typed} in {results}" if hits else f"{typed} is in no table of {results}."
    for hit in printed:
        found = [row for _, row in hit.rows]
        yield ""
        if hit.table["file"] == MIRNAS:
            yield from _evidence(found, rows or 2 * USUAL_ROWS, width)
            continue
        shown = found[: rows or USUAL_ROWS]
        yield f"{hit.table['title']} ({hit.table['place']})"
        part = f"{len(shown)} of {len(found):,} rows, " if len(shown) < len(found) else ""
        yield from _aligned(shown, width, f"{part}from {hit.table['file']}")
    if len(printed) < len(hits):
        yield ""
        yield "Rows in the tables of the papers' methods, which are not findings (--rows prints them):"
        yield from (f"  {len(hit.rows):>6,}  {hit.table['file']}" for hit in hits if hit.table["is_of_paper"])
    if similar:
        yield ""
        yield f"Similar names: {', '.join(map(_unprotected, similar))}"


def _shortest_first(name: str) -> tuple[int, str]:
    return len(name), name


def _search(path: Path, queries: list[Query]) -> list[tuple[Match, Row]]:
    if not path.is_file():
        raise InputError(f"{path} is missing. Run the workflow again to make it.")
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    typed = [word.folded for word in queries[0].words]
    found = []
    for row in _candidates(content.decode(), queries):
        # A number counts only if it was typed whole.
        cells = [
            cell
            for column, cell in row.items()
            if column in NAME_COLUMNS or cell in typed or not NUMBER.fullmatch(cell)
        ]
        if (match := min(query.match(cells) for query in queries)) < Match.NONE:
            found.append((match, row))
    return sorted(found, key=lambda pair: pair[0])


def _candidates(text: str, queries: list[Query]) -> Iterator[Row]:
    """The rows whose line holds a part of a query. Finding those first is many times faster than parsing all."""
    # A quoted cell may hold a line break, so that lines are not rows.
    if any(line.count('"') % 2 for line in re.findall(r'"[^\n]*', text)):
        return csv.DictReader(io.StringIO(text), delimiter="\t")
    lines = text.split("\n")
    searched = text.lower() if text.isascii() else "\n".join(map(fold, lines))
    numbers = {number for query in queries for clue in _clues(query) for number in _lines_with(clue, searched)}
    return csv.DictReader([lines[0], *(lines[number] for number in sorted(numbers - {0}))], delimiter="\t")


def _clues(query: Query) -> list[str]:
    """Patterns of which every answering row holds one. Each starts with fixed letters, which is fast to find."""
    if query.mirnas:
        number = query.mirnas[0].family.partition("-")[2]
        return [rf"{start}[-_. ]?{number}(?!\d)" for start in ("mir", "let", "rna", "/")]
    words = query.name.usual_words.split()
    # Half of all diseases are neoplasms.
    word = max(words, key=lambda word: (word != "neoplasm", len(word)))
    return [re.escape(one) for one in (word, *(other for other, usual in SAME_WORD.items() if usual == word))]


def _lines_with(pattern: str, text: str) -> Iterator[int]:
    line = start = 0
    for found in re.finditer(pattern, text):
        line += text.count("\n", start, found.start())
        start = found.start()
        yield line


def _evidence(rows: list[Row], most_rows: int, width: int) -> Iterator[str]:
    """Each analysis's sentences on a miRNA. Where it was tested and showed nothing is evidence too."""
    by_analysis: dict[str, list[Row]] = {}
    for row in rows:
        by_analysis.setdefault(f"{row['study']}/{row['analysis']}", []).append(row)
    for analysis, said in by_analysis.items():
        yield f"{analysis}{' (simulated data)' if said[0]['data'] == 'simulated' else ''}"
        for row in said[:most_rows]:
            sentence = f"{_unprotected(row['name_in_analysis'])} [{row['kind']}]: {_unprotected(row['evidence'])}"
            yield from textwrap.wrap(sentence, width, initial_indent="  ", subsequent_indent="    ")
        if len(said) > most_rows:
            yield f"  ({len(said) - most_rows:,} more in {MIRNAS})"


def _aligned(rows: list[Row], width: int, origin: str) -> Iterator[str]:
    """As many columns as fit, and a note of the others."""
    filled = [name for name in rows[0] if any(row[name] for row in rows)]
    columns = [[_unprotected(name), *(_cell(row[name]) for row in rows)] for name in filled]
    lines, fitting = [""] * (len(rows) + 1), 0
    for cells in columns:
        widest = max(map(len, cells))
        if fitting and len(lines[0]) + 2 + widest > width:
            break
        lines = [f"{line}  {cell:{widest}}" for line, cell in zip(lines, cells, strict=True)]
        fitting += 1
    yield from map(str.rstrip, lines)
    hidden = len(columns) - fitting
    yield f"  ({origin}, which has {hidden} more column{'s' if hidden > 1 else ''})" if hidden else f"  ({origin})"


def _cell(cell: str) -> str:
    if NUMBER.fullmatch(cell) and not cell.lstrip("-").isdigit() and (number := float(cell)):
        return f"{number:.0f}" if 1e3 <= abs(number) < 1e12 else f"{number:.3g}"
    text = _unprotected(cell)
    return text if len(text) <= LONGEST_CELL else f"{text[: LONGEST_CELL - 1]}…"


def _unprotected(cell: str) -> str:
    """The files put an apostrophe before what a spreadsheet would run as a formula."""
    return re.sub(r"^'(?=[=+@-])", "", cell)


def _printable(text: str) -> str:
    """Users' text must not move the terminal's cursor."""
    return "".join(character if character.isprintable() else " " for character in text)
