"""The design of an experiment, read from its sample sheet in one way for every study."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.clinical import is_unreported
from remir.samples import codes
from remir.samples.columns import columns_of, event_columns, time_columns
from remir.samples.covariates import choose_covariates, encode, independent_columns, named_columns
from remir.samples.facts import (
    MOST_LABELS,
    TISSUES,
    TREATMENTS,
    Facts,
    Question,
    describe_samples,
    independent_samples,
    phenotype_cells,
    read_facts,
)
from remir.samples.lanes import find_libraries
from remir.samples.profiles import profiles
from remir.samples.repeats import find_tie

__all__ = ["TISSUES", "TREATMENTS", "Design", "Question", "describe_samples", "phenotype_cells", "read_design"]

ROLES = ("sample", "patient", "pair", "group", "time", "event", "batch", "covariate", "unused")
MOST_LISTED = 5  # columns of one role, in the sentence for the terminal
_EMPTY = "It is empty."


@dataclass(frozen=True)
class Design:
    samples: pd.DataFrame
    """A row for each sample, numbered from 0. Text is `""` and a number NaN where unknown.

    `sample`, `line`; `patient` (the sample's name unless `patient_known`), `pair`; `group`; `condition` (a number
    for each distinct group, phenotype and reagent); `normal` (tissue), `later` (a recurrence or metastasis),
    `independent` (one sample of each patient that is not normal tissue); `time`, `event`; `age`, `sex`, `stage`,
    `purity`; `batch` (the first of `batches`); and the study's own columns of the role `group`, in one spelling.
    """
    terms: pd.DataFrame
    """The sheet's columns that are adjusted for, as floats or as labels."""
    batches: pd.DataFrame
    """The labels of every batch, plate, lane, site or centre, adjusted for or not."""
    confounded: list[str]
    """Default covariates that were left out because they determine the group."""
    merged_into: np.ndarray
    """For each row of the sheet, its row of `samples`. Lanes of one library share one."""
    table: pd.DataFrame
    """design.tsv: `column`, `role` and `reason`."""
    sentence: str
    """The roles, for the terminal."""
    notes: list[str]

    @property
    def rows(self) -> np.ndarray:
        """For each sample, the position of its first row in the sheet."""
        return np.unique(self.merged_into, return_index=True)[1]

    @property
    def is_survival(self) -> bool:
        return bool((self.table["role"] == "event").any())

    def covariates(self, rows: np.ndarray | None = None, beside: np.ndarray | None = None) -> pd.DataFrame:
        """The numeric matrix to adjust for, with named columns and no constant, of all samples or of `rows` (a mask).

        It has full rank together with a constant and the columns `beside`, such as the indicators of pairs.
        Where tumours stand beside normal tissue it has no purity, which would take up the difference between them.
        """
        terms = self.terms if rows is None else self.terms[np.asarray(rows)]
        if set(self.samples["group"][terms.index]) == set(TISSUES):
            terms = terms.drop(columns=columns_of("purity", terms.columns))
        nothing = pd.DataFrame(index=range(len(terms)))
        matrix = pd.concat([nothing, *(named_columns(str(name), terms[name].to_numpy()) for name in terms)], axis=1)
        before = np.empty((len(terms), 0)) if beside is None else np.reshape(beside, (len(terms), -1))
        kept = np.array(independent_columns(np.column_stack([before, matrix.to_numpy(dtype=float)])), dtype=int)
        return matrix.iloc[:, kept[kept >= before.shape[1]] - before.shape[1]].set_axis(terms.index)

    def merge(self, values: pd.DataFrame, scale: str) -> pd.DataFrame:
        """A matrix with a column for each row of the sheet, as one for each sample: counts summed, others averaged."""
        if len(self.samples) == len(self.merged_into):
            return values
        return pd.DataFrame(_merge(values.to_numpy(), self.merged_into, scale), values.index, values.columns[self.rows])


def read_design(
    sheet: pd.DataFrame,
    path: Path,
    question: Question,
    values: pd.DataFrame | None = None,
    scale: str = "",
    sample_column: str = "sample",
    *,
    check_repeats: bool = True,
) -> Design:
    """Give each column of a sheet its role, and check the design against the measurements.

    `sheet` is text, indexed by line, with the names under `sample`; `path` names it in messages. `values` has features
    in rows and a column for each row of the sheet, on the given `scale`. With them, lanes of one library become one
    sample (see `Design.merge`), and repeated samples that the sheet does not declare raise `InputError`, unless
    `check_repeats` is off. `sample_column` is what the file calls the column of names.
    """
    if values is not None and values.shape[1] != len(sheet):
        raise ValueError(f"`values` has {values.shape[1]} columns, but the sheet has {len(sheet)} rows.")
    facts = read_facts(sheet, path, question)
    matrix = None if values is None else values.to_numpy()
    merged_into = _find_merges(facts, question, matrix, scale)
    if merged_into.max() + 1 < len(sheet):
        facts = _facts_of_merged(facts, merged_into)
        matrix = None if matrix is None else _merge(matrix, merged_into, scale)

    index = pd.RangeIndex(len(facts.sheet))
    blocks = _pair_patients(facts) if question.blocks else np.empty((len(index), 0))
    outcome = _outcome(facts, question)
    chosen = choose_covariates(facts, question, outcome, blocks)
    facts.values["batch"] = next(iter(chosen.batches.values()), "")
    table = _role_table(facts, question)
    design = Design(
        samples=facts.samples,
        terms=pd.DataFrame(chosen.terms, index),
        batches=pd.DataFrame(chosen.batches, index),
        confounded=chosen.confounded,
        merged_into=merged_into,
        table=table,
        sentence=_sentence(table, facts.samples, question),
        notes=list(dict.fromkeys(facts.notes)),
    )
    if check_repeats and matrix is not None and not design.samples["patient_known"].any():
        _require_no_hidden_patients(design, facts, outcome, profiles(matrix, scale))
    written = {"sample": sample_column, "sample.1": "sample"} if sample_column != "sample" else {}
    return replace(design, table=table.assign(column=[written.get(name, name) for name in table["column"]]))


def _facts_of_merged(facts: Facts, merged_into: np.ndarray) -> Facts:
    """Each merged sample takes the facts of its first row."""
    rows = np.unique(merged_into, return_index=True)[1]
    taken = {name: np.asarray(one)[rows] if np.ndim(one) else one for name, one in facts.values.items()}
    facts = replace(facts, sheet=facts.sheet.iloc[rows], values=taken)
    facts.values["independent"] = independent_samples(facts.samples)
    if len(rows) <= max(2, facts.samples["group"].nunique()):
        raise InputError(
            f"{facts.path}: no replicates are left to measure the noise. {facts.notes[-1]} If the samples are "
            "independent after all, give each a `patient` of its own."
        )
    return facts


def _merge(values: np.ndarray, merged_into: np.ndarray, scale: str) -> np.ndarray:
    order = np.argsort(merged_into, kind="stable")
    sizes = np.bincount(merged_into)
    sums = np.add.reduceat(values[:, order], np.cumsum(sizes) - sizes, axis=1)
    return sums if scale == "counts" else sums / sizes


def _find_merges(facts: Facts, question: Question, values: np.ndarray | None, scale: str) -> np.ndarray:
    """`Design.merged_into`: lanes of one library, and repeats of a patient for whom no pair's effect can be fitted."""
    samples = facts.samples
    first = np.arange(len(samples))
    if values is not None and scale == "counts":
        # Two patients with the same counts are a mix-up, which the checks of quality name.
        whose = samples["patient"].where(samples["patient_known"] & (samples["patient"] != samples["pair"]), "")
        first = find_libraries(values, samples.groupby(["condition", whose]).ngroup().to_numpy())
        if merged := _list_merges(samples["sample"], first):
            facts.notes.append(f"Summed as lanes of one library, since they differ by counting noise alone: {merged}.")
    if question.blocks and (samples["pair"] == "").all():
        unpaired = samples.groupby("patient")["group"].transform("nunique") == 1
        by_patient = samples.reset_index().groupby(["patient", "condition"])["index"].transform("min").to_numpy()
        pooled = np.where(unpaired & samples["patient_known"], by_patient, first)[first]
        if not np.array_equal(pooled, first):
            how = "Summed" if scale == "counts" else "Averaged"
            merged = _list_merges(samples["sample"], pooled)
            facts.notes.append(f"{how}, since repeats of one patient in one group are not independent: {merged}.")
        first = pooled
    return pd.factorize(first)[0]


def _list_merges(names: pd.Series, first: np.ndarray) -> str:
    sets = [" + ".join(members) for _, members in names.groupby(first) if len(members) > 1]
    return examples(sets)


def _pair_patients(facts: Facts) -> np.ndarray:
    """The indicators of pairs. Without any, each patient with several samples is one, and the rest another."""
    samples = facts.samples
    repeated = samples["patient"].duplicated(keep=False) & samples["patient_known"]
    if (samples["pair"] == "").all() and repeated.any():
        facts.values["pair"] = samples["patient"].where(repeated, "(unpaired)").to_numpy(dtype=object)
    return pd.get_dummies(facts.values["pair"]).to_numpy(dtype=float)


def _outcome(facts: Facts, question: Question) -> np.ndarray:
    """What the study explains, as numeric columns."""
    if any(role == "event" for role, _ in facts.roles.values()) and question.phenotype:
        return encode(np.asarray(facts.values["time"]))
    if question.phenotype:
        cells = phenotype_cells(facts.sheet, facts.path, question.phenotype)
        values = codes.rough_numbers(cells)
        if values.nunique() > MOST_LABELS and codes.is_numeric(cells):
            return encode(values.to_numpy(dtype=float))
    return encode(np.asarray(facts.values["group"], dtype=object))


def _role_table(facts: Facts, question: Question) -> pd.DataFrame:
    columns = list(facts.sheet.columns)
    is_named = question.covariates is not None
    default = (
        "Not under `covariates`." if is_named else "Not plainly design. To adjust for it, list it under `covariates`."
    )
    reasons = dict.fromkeys(columns, default)
    if question.phenotype or question.survival:
        outcomes = [*time_columns(columns), *event_columns(columns)]
        if time_columns(columns) and event_columns(columns):
            reasons |= dict.fromkeys(outcomes, "An outcome, and not the one that is analysed.")
    for kind in ("patient", "pair"):
        used = [column for column, (role, _) in facts.roles.items() if role == kind]
        why = f"{used[0]!r} gives the {kind}." if used else f"It tells no {kind}s apart."
        reasons |= dict.fromkeys(columns_of(kind, columns), why)
    reasons |= dict.fromkeys(facts.sheet.columns[(facts.sheet == "").all()], _EMPTY)
    rows = [(column, *facts.roles.get(column, ("unused", reasons[column]))) for column in columns]
    return pd.DataFrame(rows, columns=["column", "role", "reason"], dtype=str)


def _sentence(table: pd.DataFrame, samples: pd.DataFrame, question: Question) -> str:
    patients = samples["patient"].nunique()
    unit = "pairs" if (table["role"] == "pair").any() and not (table["role"] == "patient").any() else "patients"
    whose = f" of {patients:,} {unit}" if samples["patient_known"].all() and patients < len(samples) else ""
    if question.groups:
        sizes = [f"{(samples['group'] == group).sum():,} {group}" for group in question.groups]
        whose += f" ({', '.join(sizes)})"
    parts = []
    for role in ROLES[1:]:
        if len(columns := table["column"][(table["role"] == role) & (table["reason"] != _EMPTY)]):
            word = "phenotype" if role == "group" and question.phenotype else role
            is_long = role == "unused" and len(columns) > MOST_LISTED
            parts.append(f"{len(columns)} columns unused" if is_long else f"{word} {examples(columns, MOST_LISTED)}")
    return f"{len(samples):,} samples{whose}: {'; '.join(parts)}." if parts else f"{len(samples):,} samples{whose}."


def _require_no_hidden_patients(design: Design, facts: Facts, outcome: np.ndarray, values: np.ndarray) -> None:
    samples, roles = design.samples, design.table.set_index("column")["role"]
    has_levels = np.isin(outcome, (0, 1)).all()
    conditions = samples["condition"].to_numpy() if has_levels else np.zeros(len(samples), dtype=int)
    # Of columns that make the same groups, the first is named, and an unused one is likeliest to be the patient.
    others = facts.sheet[roles.drop("sample").sort_values(key=lambda role: role != "unused", kind="stable").index]
    sheet = pd.DataFrame({"sample": samples["sample"]} | {name: _known(cells) for name, cells in others.items()})
    tie = find_tie(sheet, values, outcome, design.covariates().to_numpy(dtype=float), conditions)
    if tie is None:
        return
    groups = samples["sample"][tie.labels != ""].groupby(tie.labels[tie.labels != ""], sort=False).agg(list)
    label, members = next((label, members) for label, members in groups.items() if len(members) > 1)
    what = f"a value of {tie.column!r}" if tie.column else f"a part of their name, such as {label!r},"
    if tie.column and roles[tie.column] == "unused":
        remedy = (
            f"If {tie.column!r} names patients, rename it to 'patient'. If it is a batch, list it under `covariates`."
        )
    else:
        remedy = "If they come from one patient, donor or culture, add a column 'patient' that says which."
    raise InputError(
        f"{facts.path}: samples that share {what} are far more alike than chance, as {examples(members)} are "
        f"(a correlation of {tie.within:.2f}, against {tie.between:.2f} for others). Taken as independent, they "
        f"would give wrong findings. {remedy} If all samples are independent, add a column 'patient' that repeats "
        "their names."
    )


def _known(cells: pd.Series) -> np.ndarray:
    return codes.fold_labels(cells).mask(is_unreported(cells), "").to_numpy()
