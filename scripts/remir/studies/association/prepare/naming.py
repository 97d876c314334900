"""An association table under current names, and the record of what was renamed or dropped."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from string import ascii_lowercase

import pandas as pd

from remir.errors import InputError, examples
from remir.formats.checks import require_filled
from remir.formats.hmdd import read_hmdd
from remir.formats.layout import read_layout
from remir.formats.numbers import is_missing
from remir.formats.tables import read_cells, read_table
from remir.identifiers.diseases import DiseaseNames, fold
from remir.identifiers.mirna import MirnaNames, split_name

KEPT, RENAMED, EXPANDED, UNKNOWN, DROPPED = "kept", "renamed", "expanded", "not in the reference", "dropped"
MIRNA_NAME = r"(?i)(?:[a-z]{3,4}-)?(?:mir|let)-?\d\S*"
_HEADERS = {
    "mirna": ("mirna", "mir", "mirna_name", "microrna"),
    "lncrna": ("lncrna", "lncrna_name", "lncrna_symbol", "lncrna_id"),
    "circrna": ("circrna", "circrna_name", "circrna_symbol", "circrna_id"),
}


def read_reports(path: Path) -> tuple[str, pd.DataFrame]:
    """The kind of RNA, and `mirna`, `disease` and `pmid` (0 if none) as written, with a row for each id of a line."""
    try:
        kind, table = "mirna", read_hmdd(path)
    except InputError:
        layout = read_layout(path)
        kind = next((kind for kind, headers in _HEADERS.items() if any(map(layout.has, headers))), "mirna")
        if kind == "mirna":
            raise
        table = read_table(path, [_HEADERS[kind], ("disease", "disease_name")], [("pmid", "pubmed_id", "pubmed")])
        table = table.reindex(columns=[kind, "disease", "pmid", "mesh_name"], fill_value="").astype(str)
    if table.empty:
        raise InputError(f"{path} has a header but no associations.")
    for column in (kind, "disease"):
        if (missing := is_missing(table[column])).any():
            line = missing.idxmax()
            raise InputError(
                f"{path}, line {line}: the {column} is missing ({table[column][line]!r}). Fill it in or remove the row."
            )
    _require_diseases(table["disease"], path)
    # HMDD 3.2 gives the MeSH heading beside its own name for a disease.
    disease = table["mesh_name"].mask(is_missing(table["mesh_name"]), table["disease"])
    reports = pd.DataFrame({"mirna": table[kind], "disease": disease, "pmid": table["pmid"].map(cache(pubmed_ids))})
    return kind, reports.explode("pmid").astype({"pmid": int})


def read_pairs(path: Path) -> pd.DataFrame:
    """A benchmark's `mirna` and `disease`, folded. Without a header, they are the first two columns."""
    if read_layout(path).has("disease"):
        table = read_table(path, [("mirna", "mirna_id"), "disease"])[["mirna", "disease"]]
    else:
        table = read_cells(path).reindex(columns=[0, 1], fill_value="").set_axis(["mirna", "disease"], axis="columns")
    for column in table:
        require_filled(table[column], path)
    _require_diseases(table["disease"], path)
    return table.map(fold)


def _require_diseases(names: pd.Series, path: Path) -> None:
    if names.str.fullmatch(MIRNA_NAME).mean() > 0.5:
        raise InputError(
            f"{path}: the column 'disease' holds miRNAs ({examples(names.unique())}). Swap the headers, or add some."
        )


def pubmed_ids(cell: str) -> list[int]:
    """The ids in a cell such as `17965831`, `PMID: 1; 2` or `17,965,831`. Anything else, such as a DOI, gives [0]."""
    cell = fold(cell)
    # With fewer digits, a spreadsheet has rounded the id away.
    if re.fullmatch(r"\d\.\d{4,}e\+?0?\d", cell):
        return [round(float(cell))]
    if re.fullmatch(r"\d{1,2}(?:[,.'\s]\d{3}){2}", cell):
        cell = re.sub(r"\D", "", cell)
    parts = re.split(r"[\s,;|/]+", re.sub(r"pmid:?|[.,]0+\b", " ", cell).strip(" ,;|"))
    return [int(part) for part in parts] if all(re.fullmatch(r"[0-9]{1,9}", part) for part in parts) else [0]


class Naming:
    """Resolves names. Those that the references lack keep their commonest spelling."""

    def __init__(self, mirnas: MirnaNames, diseases: DiseaseNames) -> None:
        self._mirnas, self._diseases = mirnas, diseases
        self._spellings: dict[object, str] = {}

    def mirnas(self, names: Iterable[str], *, exact: bool = False) -> dict[str, tuple[str, ...]]:
        """The precursors of each name. With `exact`, none unless the name is or was that of one precursor."""
        found: dict[str, tuple[str, ...]] = {}
        for name in _commonest_first(names):
            if exact:
                found[name] = tuple(filter(None, [self._mirnas.current_precursor(name)]))
            elif self._mirnas.knows(name):
                found[name] = self._mirnas.precursors(name)
            else:
                found[name] = (self._spellings.setdefault(split_name(name), name),)
        return found

    def diseases(self, names: Iterable[str]) -> dict[str, tuple[str, ...]]:
        return {
            name: self._diseases.headings(name) or (self._spellings.setdefault(fold(name), name),)
            for name in _commonest_first(names)
        }

    def members(self, mirnas: Sequence[str]) -> dict[int, list[int]]:
        """By their places: each name that miRBase lacks and that others extend by a letter, with those others."""
        stems = [split_name(name).stem for name in mirnas]
        lettered = defaultdict(list)
        for place, stem in enumerate(stems):
            if (family := stem.rstrip(ascii_lowercase)) != stem:
                lettered[family].append(place)
        vague = (
            place for place, stem in enumerate(stems) if stem in lettered and not self._mirnas.knows(mirnas[place])
        )
        return {place: lettered[stems[place]] for place in vague}

    def resolve(self, reports: pd.DataFrame, *, exact: bool = False) -> pd.DataFrame:
        """A row for each `mirna`, `disease` and `pmid`, still indexed by line."""
        table = reports.assign(
            mirna=reports["mirna"].map(self.mirnas(reports["mirna"], exact=exact)),
            disease=reports["disease"].map(self.diseases(reports["disease"])),
        )
        return table.explode("mirna").dropna().explode("disease")

    def changes(self, reports: pd.DataFrame, *, exact: bool = False) -> pd.DataFrame:
        """Each name that is not simply a current one: `kind`, `given`, `used`, `outcome` and its number of `rows`."""
        rows = []
        for kind, resolved, is_known in (
            ("mirna", self.mirnas(reports["mirna"], exact=exact), self._mirnas.knows),
            ("disease", self.diseases(reports["disease"]), self._diseases.headings),
        ):
            counts = reports.loc[~reports.index.duplicated(), kind].value_counts()
            for name, used in sorted(resolved.items()):
                if (outcome := _outcome(name, used, bool(is_known(name)))) != KEPT:
                    rows.append((kind, name, " | ".join(used), outcome, counts[name]))
        return pd.DataFrame(rows, columns=["kind", "given", "used", "outcome", "rows"])


def _commonest_first(names: Iterable[str]) -> list[str]:
    counts = Counter(names)
    return sorted(counts, key=lambda name: (-counts[name], name))


def _outcome(name: str, used: tuple[str, ...], is_known: bool) -> str:
    if not used:
        return DROPPED
    if not is_known:
        return UNKNOWN
    if len(used) > 1:
        return EXPANDED
    return KEPT if used == (name,) else RENAMED
