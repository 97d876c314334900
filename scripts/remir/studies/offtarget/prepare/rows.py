"""One experiment's rows of the sheet, checked before any file is read: its groups, pairs and reagents."""

import re

import pandas as pd

from remir.errors import InputError, examples
from remir.samples.codes import read_groups
from remir.samples.facts import TREATMENTS, Question, describe_samples
from remir.studies.offtarget.prepare.sheet import PER_EXPERIMENT, Sheet, split_files
from remir.studies.offtarget.results import Reagent

SHORTEST_STRAND, LONGEST_STRAND = 15, 35
ROLES = {
    "experiment": ("sample", "Says which samples are compared with one another."),
    "file": ("sample", "Says where the values are."),
    **dict.fromkeys(["column", "accession"], ("sample", "Finds the sample in its file.")),
    "platform": ("sample", "Gives the probes' genes. Platforms are adjusted for."),
    "mirna": ("group", "Names the reagent."),
    "arm": ("group", "Gives the arm of the paper's tensor."),
    **dict.fromkeys(["guide", "passenger"], ("sample", "The sequence of one of the reagent's strands.")),
    "target": ("sample", "The gene that the siRNA is meant to silence."),
    **dict.fromkeys(PER_EXPERIMENT, ("sample", "A setting for the whole experiment.")),
}
# As suppliers print a strand: 5'-UAAGGC ACG dTdT-3'.
_DECORATION = re.compile(r"(?i)^5['\u2019\u2032]|3['\u2019\u2032]$|[\s\[\]()*-]|d(?=[ACGT])|r(?=[ACGU])")


def question_of(rows: pd.DataFrame, covariates: list[str] | None) -> Question:
    """A covariate that an experiment's rows leave empty is not its own."""
    used = set(rows.columns[(rows != "").any()])
    covariates = covariates and [name for name in covariates if name in used or name not in rows]
    own = {column: role for column, role in ROLES.items() if column in used}
    return Question(groups=TREATMENTS, blocks=True, covariates=covariates, own=own)


def check_rows(rows: pd.DataFrame, sheet: Sheet) -> tuple[pd.DataFrame, list[Reagent]]:
    """The rows with `treated`, and with each reagent's one name under `reagent`; and the reagents."""
    for line, file, platform in rows[["file", "platform"]].itertuples():
        if len(split_files(platform)) not in {0, len(split_files(file))}:
            raise InputError(f"line {line}: give one platform for each of the {len(split_files(file))} files")
    if sheet.is_of_changes:
        rows = rows.assign(treated=read_groups(rows["group"], TREATMENTS) != "control")
    else:
        described = describe_samples(rows[sheet.written], sheet.path, question_of(rows[sheet.written], None))
        rows = rows.assign(treated=described["group"].to_numpy() == "treated", pair=described["pair"].to_numpy())
    rows = _name_reagents(rows)
    if sheet.is_of_changes:
        _check_changes(rows)
    else:
        _check_samples(rows)
    reagents = []
    for (treated, name), own in rows.groupby(["treated", "reagent"], sort=False):
        if treated or name:
            guide, passenger, target = (_only(own[column], str(name)) for column in ("guide", "passenger", "target"))
            reagents.append(Reagent(str(name), guide, passenger, target, is_control=not treated))
    return rows, sorted(reagents, key=lambda reagent: reagent.is_control)


def _name_reagents(rows: pd.DataFrame) -> pd.DataFrame:
    """A sequence may stand in place of a name. A nameless reagent goes by its guide, or if need be its target."""
    is_sequence = rows["mirna"].map(_as_rna).str.fullmatch(f"[ACGU]{{{SHORTEST_STRAND},}}") & (rows["guide"] == "")
    rows = rows.assign(guide=rows["guide"].mask(is_sequence, rows["mirna"]))
    for column in ("guide", "passenger"):
        strands = rows[column].map(_as_rna).astype(str)
        wrong = (rows[column] != "") & ~strands.str.fullmatch(f"[ACGU]{{{SHORTEST_STRAND},{LONGEST_STRAND}}}")
        if wrong.any():
            raise InputError(
                f"line {wrong.idxmax()}: {column} is {rows[column][wrong.idxmax()]!r}, but must be the strand's "
                f"{SHORTEST_STRAND} to {LONGEST_STRAND} bases from its 5' end"
            )
        rows[column] = strands
    names = rows["mirna"].mask(rows["mirna"] == "", rows["guide"])
    if rows["target"][rows["treated"]].nunique() > 1:
        names = names.mask((names == "") & (rows["target"] != "") & rows["treated"], "si" + rows["target"])
    return rows.assign(reagent=names)


def _as_rna(text: str) -> str:
    return _DECORATION.sub("", text).upper().replace("T", "U")


def _only(cells: pd.Series, reagent: str) -> str:
    given = cells[cells != ""]
    if given.str.upper().nunique() > 1:
        raise InputError(
            f"the reagent {reagent!r} has more than one {cells.name}: {examples(given.unique())}. "
            "Give each reagent its own name under mirna"
        )
    return next(iter(given), "")


def _check_changes(rows: pd.DataFrame) -> None:
    tests = rows[rows["treated"]]
    if tests.empty:
        raise InputError("it has only controls, and no finished test")
    if (without_file := tests["file"] == "").any():
        raise InputError(f"line {without_file.idxmax()}: it needs a file")
    if (repeated := tests["reagent"].duplicated() | ((tests["reagent"] == "") & (len(tests) > 1))).any():
        raise InputError(f"line {repeated.idxmax()}: each of its files needs its own name under mirna or experiment")


def _check_samples(rows: pd.DataFrame) -> None:
    treated = rows[rows["treated"]]
    if len(treated) in {0, len(rows)}:
        raise InputError(f"it has no {'control' if len(treated) else 'treated'} sample")
    if len(rows) < 3:
        raise InputError("it has too few samples: one control and one treated sample cannot show the noise")
    all_or_none = {"pair": rows["pair"], "batch": rows["batch"], "mirna": treated["reagent"], "arm": treated["arm"]}
    for column, cells in all_or_none.items():
        if (empty := cells == "").any() and not empty.all():
            raise InputError(f"line {empty.idxmax()}: {column} is empty, but other samples have one")
    if len(alone := rows["pair"][(rows["pair"] != "") & ~rows["pair"].duplicated(keep=False)]):
        raise InputError(
            f"line {alone.index[0]}: no other sample has the pair {alone.iloc[0]!r}, so this one would count for "
            "nothing. Correct or remove it, or leave out the pairs"
        )
