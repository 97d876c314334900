"""The cells of a sample sheet as people and portals write them: unknown values, labels, events, groups and sexes."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError
from remir.formats.cells import simplify
from remir.formats.clinical import is_unreported
from remir.formats.numbers import looks_numeric, numbers

MOSTLY = 0.8  # with more numbers than this, the rest of a column are slips and not labels
_SENTINELS = (-9999, -999, -99, -9, 99, 999, 9999)
_FAR = 3  # times the range of the other values: no measurement lies so far from them
_NUMBER = re.compile(r"[+-]?\d+\.\d+")
_SPECIES = re.compile(r"^(hsa|mmu|rno)[-_. ](?=mir|let)")

_EVENT = (
    "1|true|t|yes|y|event|(?:dead|died)(?: of disease)?|dod|deceased|death"
    "|progress(?:ed|ion)|recurre(?:d|nce)|relapsed?"
)
_NO_EVENT = (
    "0|false|f|no|n|no event|alive(?: with(?:out)? disease)?|living|censored|lost to follow ?up"
    "|(?:disease|progression|event|relapse) ?free"
)
# cBioPortal writes the code before its meaning, as in 1:DECEASED.
EVENTS = {1.0: rf"{_EVENT}|1 ?:.*|recurred/progressed", 0.0: rf"{_NO_EVENT}|0 ?:.*"}
SEXES = {"male": "m|male|man|men", "female": "f|female|woman|women"}

LATER_TUMOUR = r"(?:additional )?(?:recurren(?:t|ce)|metasta(?:tic|sis))(?: solid)?(?: tumour)?"
NORMAL_TISSUE = (
    r"(?:(?:solid tissue|blood derived|adjacent|matched|tumour adjacent) )?(?:normal|non ?tumour(?:al|ous)?)"
    r"(?: adjacent)?(?: tissue)?|adjacent(?: tissue)?"
)
_CONTROL = "controls?|ctrl|ctl"
_GROUPS = {
    "normal": rf"{NORMAL_TISSUE}|{_CONTROL}|healthy|n|nt",
    "tumour": rf"(?:primary )?(?:solid )?(?:tumour|cancer)(?: tissue)?|primary|primary blood derived cancer.*"
    rf"|additional new primary|{LATER_TUMOUR}|cases?|t|tp",
    "control": rf"(?:neg(?:ative)? ?|si ?)?(?:{_CONTROL})(?: sirna| mimic)?|mock|un(?:treated|transfected)"
    r"|scr(?:ambled?)?|(?:si ?)?nc|vehicle|normal|healthy|wt|wild ?type",
    "treated": r"treat(?:ed|ment)|trt|cases?|transfected|mimic|knock ?(?:down|out)|kd|ko|tumour",
}


def is_unknown(cells: pd.Series) -> pd.Series:
    """The cells of a column that hold no value: empty, `NA`, `[Not Available]`, or -9 beside 1 and 2."""
    unknown = is_unreported(cells)
    # Among words, "none" is a finding, as in vascular invasion.
    is_words = not cells[~unknown].str.contains(r"\d|^stage|^i+v?$", case=False).any()
    # Beside a single label, "-" and "Tx" are the other one: of "+", or of "Ctrl".
    meant = ["none", "-", "tx"] if cells[~unknown].str.casefold().nunique() == 1 else ["none"]
    return (unknown & ~(is_words & cells.str.casefold().isin(meant))) | is_missing_code(cells)


def is_missing_code(cells: pd.Series) -> pd.Series:
    """The numbers that stand for no value, since they are a usual code and no part of the other values' range."""
    values = pd.to_numeric(cells.str.replace("\u2212", "-").str.replace(",", "."), errors="coerce")
    others = values[values.notna() & ~values.isin(_SENTINELS)]
    if others.nunique() < 2:
        return pd.Series(False, index=cells.index)
    low, high = others.min(), others.max()
    reach = _FAR * (high - low)
    # A trait that takes either sign, and is never whole, does not come to exactly -9 far below its other values.
    is_continuous = (others % 1 != 0).mean() > MOSTLY
    floor = 0 if low >= 0 else low - (others.std() if is_continuous else reach)
    codes = [code for code in _SENTINELS if code < floor or code > max(high + reach, _FAR * high)]
    # Nor does it come to exactly that value again and again.
    if is_continuous:
        codes += [code for code in _SENTINELS if (values == code).sum() > 2 * others.value_counts().max() + 1]
    # In PLINK's files of cases (2) and controls (1), 0 is unknown too.
    if set(others) == {0, 1, 2} and (values == -9).any() and simplify(str(cells.name)).startswith("pheno"):
        codes.append(0)
    return values.isin(codes)


def fold_labels(cells: pd.Series) -> pd.Series:
    """Labels without the differences of case, width, spacing and final stops that typing brings."""
    return cells.str.normalize("NFKC").str.casefold().str.split().str.join(" ").str.rstrip(".")


def unify_labels(cells: pd.Series) -> pd.Series:
    """Each label in its commonest spelling, so that `miR-124`, `mir 124` and `hsa-miR-124` are one."""
    spellings = sorted(cells.value_counts().items(), key=lambda item: (-item[1], item[0]))
    labels = [str(label) for label, _ in spellings]
    # In a genotype such as Aa, the case is the allele.
    if all(re.fullmatch(r"(?i)([a-z])\1|", label) for label in labels) and any(map(str.istitle, labels)):
        return cells
    keys = {label: _key(label) for label in labels}
    if len({match[1] for label in labels if (match := _SPECIES.match(label.casefold()))}) == 1:
        keys = {label: _key(_SPECIES.sub("", label.casefold())) for label in labels}
    commonest = {keys[label]: label for label in reversed(labels)}
    return cells.map({label: commonest[key] for label, key in keys.items()}).astype(str)


def _key(label: str) -> str:
    """A label without its spelling. Signs stay (ER+, ER-), and so do breaks between digits (1-12, 11-2)."""
    text = unicodedata.normalize("NFKC", label).casefold().replace("tumor", "tumour").rstrip(". ")
    if _NUMBER.fullmatch(text):
        return text.removesuffix(".0")
    text = re.sub(r"[\u2010-\u2015\u2212]", "-", text)
    text = re.sub(r"(?<=\d)[\s_.-]+(?=\d)", "\0", text)
    return re.sub(r"(?<=[^\W_])[\s_.-]+(?=[^\W_])|\s", "", text)


def as_words(cells: pd.Series) -> pd.Series:
    """Cells as the patterns of this module expect them: lower case, with spaces between words and 1 for 1.0."""
    words = fold_labels(cells).str.replace(r"(?<=\w)[\s_-]+(?=\w)", " ", regex=True).str.replace("tumor", "tumour")
    return words.str.replace(r"^(\d+)[.,]0+$", r"\1", regex=True)


def decode(cells: pd.Series, codes: Mapping[str, str] | Mapping[float, str]) -> pd.Series:
    """The code whose pattern each cell matches, or NaN."""
    words = as_words(cells)
    meanings = {word: code for word in words.unique() for code, pattern in codes.items() if re.fullmatch(pattern, word)}
    return words.map(meanings).astype(object)


def read_groups(cells: pd.Series, groups: Sequence[str]) -> pd.Series:
    """The one of `groups` that each cell names, or NaN. The first is the reference.

    In a column called `group` or `condition`, the only other label beside the reference is the second group.
    """
    found = decode(cells, {group: _GROUPS[group] for group in groups})
    others = found.isna() & ~is_unknown(cells)
    is_plain = simplify(str(cells.name)) in ("group", "condition")
    if is_plain and set(found.dropna()) == {groups[0]} and unify_labels(cells[others]).nunique() == 1:
        found = found.mask(others, groups[1])
    return found


def is_numeric(cells: pd.Series) -> bool:
    """Whether a column is meant to hold numbers."""
    known = cells[~is_unknown(cells)]
    return len(known) > 0 and looks_numeric(known).mean() > MOSTLY


def read_numbers(cells: pd.Series, path: Path) -> np.ndarray:
    """A column as floats, NaN where unknown. Raises `InputError` for any other text."""
    return numbers(cells.mask(is_unknown(cells), ""), path).to_numpy()


def rough_numbers(cells: pd.Series) -> pd.Series:
    """A column as floats, NaN for any other text. For the checks of a design, which a slip must not stop."""
    return pd.to_numeric(cells.mask(is_unknown(cells)).str.replace(",", "."), errors="coerce")


def without_units(cells: pd.Series) -> pd.Series:
    """`45 years`, `>89` and `90+` as ages, and `70%` as a purity."""
    bare = cells.str.replace(r"(?i)^(?:[<>≤≥]=? ?)?([\d.,]+) ?(?:\+|%|y|yo|yrs?|years?(?: old)?)?$", r"\1", regex=True)
    return bare.rename(cells.name)


def refuse_cell(cells: pd.Series, wrong: pd.Series, path: Path, problem: str) -> InputError:
    """An error that names the first `wrong` cell."""
    place = int(np.argmax(wrong.to_numpy()))
    return InputError(
        f"{path}, line {cells.index[place]}: {cells.iloc[place]!r} in the column {cells.name!r} {problem}"
    )
