"""Which column of a matrix holds which sample of a sheet. A rule applies only where it gives one reading."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from remir.errors import examples
from remir.identifiers.tcga import Barcode, one_per_patient, parse_barcode

# STAR glues its suffixes to the name, as in lib01Aligned.
_WORD = re.compile(r"[^\W_]+?(?=Aligned|ReadsPerGene|[\W_]|$)")
_MOST_WORDS = 40
_BARCODE_INSIDE = re.compile(r"TCGA(?:[-._][A-Z0-9]{2,4}(?![A-Z0-9])){2,6}", re.IGNORECASE)
# An accession or a UUID names one sample, whatever stands around it.
_UNMISTAKABLE = re.compile(r"[a-z]{3,}\d{5,}|[0-9a-f]{8}(?:\.[0-9a-f]{4}){3}\.[0-9a-f]{12}.*")
# A program decorates all samples alike. A decoration on fewer than this share may be part of another sample's name.
_USUAL_DECORATION = 0.25


class Pair(NamedTuple):
    row: int
    """The place among the sheet's names."""
    column: int
    sample: str
    """The sheet's name, unless that is a patient's barcode and the column has a sample's."""


@dataclass(frozen=True)
class Match:
    pairs: list[Pair] = field(default_factory=list)
    """In the sheet's order."""
    notes: list[str] = field(default_factory=list)
    doubt: str = ""
    """Why names that nearly match were not paired."""

    @property
    def rows(self) -> set[int]:
        return {pair.row for pair in self.pairs}


def _fold(name: str) -> str:
    """R puts dots for dashes and spaces, and X before a digit; a spreadsheet drops a number's leading zeros."""
    folded = re.sub(r"[-._ /\\\u2010-\u2015]", ".", re.sub(r"^X(?=\d)", "", name)).casefold()
    return (folded.lstrip("0") or "0") if folded.isdigit() else folded


_SPELLINGS: list[tuple[Callable[[str], str], str]] = [
    (str, ""),
    (str.casefold, ""),
    (_fold, "Sample names were matched despite their punctuation or leading zeros"),
]


def match_names(names: Sequence[str], columns: Sequence[str], *, inside: bool = True) -> Match:
    """Pairs names that are equal but for spelling, then TCGA barcodes, and failing both, names inside longer ones."""
    rows = {row: name for row, name in enumerate(names) if name}
    places = {place: name for place, name in enumerate(columns) if name}
    pairs, notes = [], []

    def accept(found: list[Pair], rule: str) -> None:
        if found and rule:
            notes.append(f"{rule}: {names[found[0].row]!r} is {columns[found[0].column]!r}.")
        for pair in found:
            rows.pop(pair.row, None)
            del places[pair.column]
        pairs.extend(found)

    for key, rule in _SPELLINGS:
        if rows and places:
            accept(_by_key(rows, places, key), rule)
    found, doubt = _by_barcode(rows, places)
    accept(found, "TCGA barcodes were matched on the parts that both files give")
    if inside and not pairs and not doubt:
        held, doubt = _inside(rows, places)
        if not held and not doubt:
            holding, doubt = _inside(places, rows)
            held = [(row, place) for place, row in holding]
        accept([Pair(row, place, rows[row]) for row, place in held], "Sample names were found inside longer ones")
    return Match(sorted(pairs, key=lambda pair: (pair.row, pair.sample)), notes, doubt)


def _sole(names: dict[int, str], key: Callable[[str], str]) -> dict[str, int]:
    """The place of each key that one name has. Equal names count once; the caller refuses them if they are used."""
    distinct = {name: place for place, name in reversed(names.items())}
    keys = {name: key(name) for name in distinct}
    uses = Counter(keys.values())
    return {keys[name]: place for name, place in distinct.items() if uses[keys[name]] == 1}


def _by_key(rows: dict[int, str], places: dict[int, str], key: Callable[[str], str]) -> list[Pair]:
    columns = _sole(places, key)
    return sorted(Pair(row, columns[name], rows[row]) for name, row in _sole(rows, key).items() if name in columns)


@lru_cache(maxsize=2**16)
def _barcode_in(name: str) -> tuple[str, Barcode] | None:
    found = _BARCODE_INSIDE.search(name)
    parts = re.split("[-._]", found[0].upper()) if found else []
    texts = ("-".join(parts[:length]) for length in range(len(parts), 2, -1))
    return next(((text, barcode) for text in texts if (barcode := parse_barcode(text))), None)


def _by_barcode(rows: dict[int, str], places: dict[int, str]) -> tuple[list[Pair], str]:
    """The aliquots of one sample differ between assays, so only the patient, sample type and vial are compared."""
    ours = {row: found for row, name in rows.items() if parse_barcode(name) and (found := _barcode_in(name))}
    if not ours:
        return [], ""
    by_patient: dict[str, dict[str, tuple[int, Barcode]]] = defaultdict(dict)
    for place, name in places.items():
        if found := _barcode_in(name):
            text, barcode = found
            first, _ = by_patient[barcode.patient].setdefault(text, (place, barcode))
            if places[first] != name:
                return [], f"The barcode {text} is in both {places[first]!r} and {name!r}. Keep one of them."
    pairs = []
    # Where rows compete for a column, the longer barcode wins, then the primary tumour and its first vial.
    for row in sorted(ours, key=lambda row: (not ours[row][1].sample_type, not ours[row][1].vial, ours[row][0])):
        wanted = ours[row][1]
        free = by_patient[wanted.patient]
        samples: dict[str, list[str]] = defaultdict(list)
        for text, (_, barcode) in free.items():
            if _agree(wanted, barcode):
                samples[rows[row] if wanted.sample_type else barcode.sample].append(text)
        for sample, texts in samples.items():
            whole = [text for text in texts if text.startswith(ours[row][0])]
            pairs.append(Pair(row, free.pop(one_per_patient(whole or texts)[0])[0], sample))
    return sorted(pairs), ""


def _agree(row: Barcode, column: Barcode) -> bool:
    if not column.sample_type:
        return row.group != "normal"  # a matrix of patients holds their tumours
    if not row.sample_type:
        return bool(column.group)
    return row.sample_type == column.sample_type and (row.vial == column.vial or not (row.vial and column.vial))


@lru_cache(maxsize=2**14)
def _runs_of_words(name: str) -> dict[str, str]:
    """Each run of a name's words, folded, with its decoration: what stands around it, without folders or numbers."""
    words = list(_WORD.finditer(name))[-_MOST_WORDS:]
    base = max(name.rfind("/"), name.rfind("\\")) + 1
    runs = {}
    for first, last in [*zip(words, words, strict=True), *combinations(words, 2)]:
        run = name[first.start() : last.end()]
        # PLINK joins the family's name to the person's, and they are often the same.
        before = name[base : first.start()].removeprefix(f"{run}_") if first.start() >= base else ""
        runs[_fold(run)] = re.sub(r"\d+", "0", f"{before}\0{name[last.end() :]}")
    return runs


def _inside(short: dict[int, str], long: dict[int, str]) -> tuple[list[tuple[int, int]], str]:
    """The places of each short name and of the one long name that holds it, as aligned/lib01.bam holds lib01."""
    wanted = _sole(short, _fold)
    hits = {
        place: found
        for place, name in long.items()
        if (found := {run: around for run, around in _runs_of_words(name).items() if run in wanted})
    }
    # A long name may hold several short ones. It is that of the decoration that most samples have, then the longest.
    names_with: dict[str, set[str]] = defaultdict(set)
    for found in hits.values():
        for run, around in found.items():
            names_with[around].add(run)
    least = max(min(2, len(wanted)), _USUAL_DECORATION * max(map(len, names_with.values()), default=0))
    holders: dict[str, list[int]] = defaultdict(list)
    for place, found in hits.items():
        merits = {run: (len(names_with[around]), len(run)) for run, around in found.items()}
        best = [run for run, merit in merits.items() if merit == max(merits.values())]
        if len(best) == 1 and (merits[best[0]][0] >= least or _UNMISTAKABLE.fullmatch(best[0])):
            holders[best[0]].append(place)
    for run, places in holders.items():
        if len(places) > 1:
            rivals = examples(long[place] for place in places)
            return [], f"{short[wanted[run]]!r} could be any of {rivals}. Give each sample its full name in both files."
    return sorted((wanted[run], places[0]) for run, places in holders.items()), ""
