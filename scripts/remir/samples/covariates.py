"""The columns that the findings are adjusted for."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.numbers import looks_numeric
from remir.samples import codes
from remir.samples.columns import columns_of, find_column
from remir.samples.facts import TISSUES, Facts, Question

MOST_CODES = 10  # whole numbers with no more distinct values than this may be codes, so each gets its own effect
LEAST_TO_POOL = 20  # samples; in a cohort, labels that stand only once share an effect
DETERMINED = 1e-3  # of the phenotype's variance, left after a covariate that stands for it
_DEFAULTS = {"batch": "A batch", "age": "Age", "sex": "Sex", "purity": "Purity"}


@dataclass
class Covariates:
    terms: dict[str, np.ndarray] = field(default_factory=dict)
    """The columns to adjust for: floats with NaN, or labels with `""`, where unknown."""
    batches: dict[str, np.ndarray] = field(default_factory=dict)
    confounded: list[str] = field(default_factory=list)


def choose_covariates(facts: Facts, question: Question, outcome: np.ndarray, blocks: np.ndarray) -> Covariates:
    """Those that the question names, or else those that are plainly design. Each gets its role in `facts`.

    `outcome` and `blocks` are the columns that the study's model has anyway, for the groups and the pairs.
    """
    chosen = Covariates(batches={column: facts.labels(column) for column in facts.free("batch")})
    named = question.covariates is not None
    # Tumours are studied among themselves, so what tells them from normal tissue must still be adjusted for.
    if question.groups == TISSUES:
        outcome = outcome[:, :0]
    wanted = _named(facts, question) if named else _defaults(facts, question)
    if question.covariates and (unlisted := [column for column in chosen.batches if column not in wanted]):
        facts.notes.append(f"The findings are not adjusted for {examples(unlisted)}, which `covariates` leaves out.")
    taken = np.empty((len(blocks), 0))
    # Beside pairs, such as days, each patient has an effect too.
    if question.blocks and {"pair", "patient"} <= {role for role, _ in facts.roles.values()}:
        patient = next(column for column, (role, _) in facts.roles.items() if role == "patient")
        labels = facts.labels(patient)
        if not _problem(encode(labels), outcome, blocks, taken):
            chosen.terms[patient], blocks = labels, np.column_stack([blocks, encode(labels)])
    for column, kind in wanted.items():
        values = chosen.batches[column] if column in chosen.batches else _parse(facts, column)
        block = encode(values)
        if not block.shape[1]:
            facts.roles[column] = ("unused", "It is the same in every sample.")
        elif problem := _problem(block, outcome, blocks, taken):
            if named:
                raise InputError(f"{facts.path}: the covariate {column!r} {problem}. Remove it from `covariates`.")
            facts.roles[column] = ("unused", f"It {problem}.")
            facts.notes.append(f"The findings are not adjusted for {column!r}: it {problem}.")
            if problem.startswith("determines"):
                chosen.confounded.append(column)
        else:
            how = "each label has an effect" if values.dtype == object else "as a number"
            why = "Named under `covariates`" if named else f"{_DEFAULTS[kind]} is adjusted for by default"
            facts.roles[column] = ("batch" if column in chosen.batches else "covariate", f"{why}; {how}.")
            chosen.terms[column], taken = values, np.column_stack([taken, block])
    return chosen


def _named(facts: Facts, question: Question) -> dict[str, str]:
    """The columns under `covariates`, in the form of `_defaults`."""
    wanted = {}
    for name in question.covariates or []:
        column = find_column(name, facts.sheet.columns, facts.path, "covariates")
        role = facts.roles.get(column, ("covariate",))[0]
        if role in ("group", "time", "event"):
            what = "phenotype" if question.phenotype and role != "event" else role
            raise InputError(f"In the config: {column!r} is the {what}, so it cannot be a covariate.")
        # Patients and pairs are allowed for in any case.
        if role not in ("patient", "pair"):
            wanted[column] = "named"
    return wanted


def _defaults(facts: Facts, question: Question) -> dict[str, str]:
    """Columns with their kind: every batch, and the plainest of each other kind that the phenotype is not of."""
    outcomes = [column for column, (role, _) in facts.roles.items() if role in ("group", "time")]
    wanted: dict[str, str] = {}
    for kind in _DEFAULTS:
        if kind == "purity" and question.phenotype and _is_tissue(facts.samples):
            facts.roles |= dict.fromkeys(facts.free(kind), ("unused", "It is part of being a tumour."))
        elif kind == "batch" or not columns_of(kind, outcomes):
            columns = facts.free(kind)
            wanted |= dict.fromkeys(columns if kind == "batch" else columns[:1], kind)
            for column in columns:
                facts.roles[column] = ("unused", f"{columns[0]!r} gives the {kind}.")
    return wanted


def _is_tissue(samples: pd.DataFrame) -> bool:
    """Whether the groups are tumours and normal tissue."""
    return samples["normal"].nunique() == 2 and bool((samples.groupby("group")["normal"].nunique() == 1).all())


def _parse(facts: Facts, column: str) -> np.ndarray:
    """A column as floats if it is a measurement, and otherwise as labels."""
    cells = facts.sheet[column]
    is_amount = bool(columns_of("age", [column]) or columns_of("purity", [column]))
    if codes.is_numeric(bare := codes.without_units(cells) if is_amount else cells):
        if len(coded := bare[codes.is_missing_code(bare)]):
            facts.notes.append(f"In {column!r}, {coded.iloc[0]!r} was read as unknown.")
        # Programs that estimate purity write a word where they fail.
        if columns_of("purity", [column]) and (words := ~looks_numeric(bare) & ~codes.is_unknown(bare)).any():
            facts.notes.append(f"In {column!r}, {examples(bare[words].unique())} was read as unknown.")
            bare = bare.mask(words, "")
        known = codes.as_words(bare[~codes.is_unknown(bare)])
        may_be_codes = known.nunique() <= min(MOST_CODES, len(cells) / 2) and not known.str.contains("[.,]").any()
        if is_amount or not may_be_codes:
            return codes.read_numbers(bare, facts.path)
    if columns_of("sex", [column]):
        cells = codes.decode(cells, codes.SEXES).fillna(cells.astype(object)).astype(str)
        return facts.labels(column, cells.mask(codes.is_unknown(cells), ""))
    return facts.labels(column)


def _problem(block: np.ndarray, outcome: np.ndarray, blocks: np.ndarray, taken: np.ndarray) -> str:
    """Why a covariate's `block` cannot join those already `taken`, or `""`."""
    samples = len(block)
    if block.shape[1] > samples / 2:
        return "has too many different labels"
    least = DETERMINED * outcome.var(axis=0).sum()
    for others, how in ((block[:, :0], ""), (taken, " together with other covariates")):
        if residualise(outcome, np.column_stack([others, block])).var(axis=0).sum() < least:
            return f"determines the phenotype or group{how}, so no effect can be told apart from it"
    coefficients = len(independent_columns(np.column_stack([taken, block])))
    whole = len(independent_columns(np.column_stack([outcome, blocks, taken, block])))
    if coefficients > samples / 2 or whole > samples - 2:
        return f"needs more coefficients than {samples} samples allow"
    return ""


def encode(values: np.ndarray) -> np.ndarray:
    """`named_columns` without the names."""
    return named_columns("", values).to_numpy(dtype=float)


def named_columns(name: str, values: np.ndarray) -> pd.DataFrame:
    """A number as itself, and labels as indicators against the commonest. Being unknown has an effect of its own."""
    if values.dtype.kind == "f":
        unknown = np.isnan(values)
        filled = np.where(unknown, 0 if unknown.all() else values[~unknown].mean(), values)
        columns = pd.DataFrame({name: filled, f"{name}: unknown": unknown.astype(float)})
        return columns.loc[:, np.ptp(columns.to_numpy(), axis=0) > 1e-12 * np.abs(filled).max()]
    labels = pd.Series(values, dtype=str).replace("", "unknown")
    # Left apart, each would be fitted exactly, and the models of stages and survival would not converge.
    if len(labels) >= LEAST_TO_POOL and (single := ~labels.duplicated(keep=False)).mean() < 0.5:
        labels = labels.mask(single, "other")
    indicators = pd.get_dummies(labels, dtype=float)
    return indicators.drop(columns=indicators.sum().idxmax()).add_prefix(f"{name}: ")


def independent_columns(columns: np.ndarray) -> list[int]:
    """The places of the columns that are no combination of a constant and those before them."""
    centred = columns - columns.mean(axis=0)
    basis = np.empty((min(columns.shape), len(columns)))
    kept: list[int] = []
    for place, column in enumerate(centred.T):
        found = basis[: len(kept)]
        left = column - (found @ column) @ found
        if (length := np.linalg.norm(left)) > 1e-6 * np.linalg.norm(column) + 1e-12 * np.abs(columns[:, place]).max():
            basis[len(kept)] = left / length
            kept.append(place)
    return kept


def residualise(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """What is left of `values` (samples in rows) after least squares on a constant and `columns`, of any rank."""
    used = columns[:, independent_columns(columns)]
    basis = np.linalg.qr(np.column_stack([np.ones(len(values)), used - used.mean(axis=0)]))[0]
    return values - basis @ (basis.T @ values)
