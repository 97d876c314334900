"""What a sheet says of each sample: whose it is, its group, its survival and its clinical facts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from remir.errors import InputError, examples
from remir.formats.cells import simplify
from remir.formats.checks import require_at_least
from remir.formats.clinical import ROMAN, is_unreported, stage_number
from remir.formats.numbers import is_missing
from remir.identifiers.tcga import Barcode, one_per_patient, parse_barcode
from remir.samples import codes
from remir.samples.codes import is_unknown, refuse_cell, unify_labels
from remir.samples.columns import columns_of, find_column, plain_name, time_columns
from remir.samples.survival import read_survival

TISSUES = ("normal", "tumour")
TREATMENTS = ("control", "treated")
MOST_LABELS = 6  # a phenotype with more numbers than this is shown in thirds
DAYS_A_YEAR = 365.25
OLDEST = 1000  # a median age above this is in days, as GDC gives it

Role = tuple[str, str]
"""A column's role, and the reason for it."""


@dataclass(frozen=True)
class Question:
    """What a study asks of its sheet."""

    phenotype: str | None = None
    """The column to explain. If it is a time with an event beside it, both are read as survival."""
    event: str | None = None
    covariates: Sequence[str] | None = None
    """None for the default: age, sex, purity and batches."""
    groups: tuple[str, str] | None = None
    """`TISSUES` or `TREATMENTS`, if every sample must be in one of two groups."""
    survival: bool = False
    """Whether to look for a time, an event and a stage, though no phenotype names them."""
    blocks: bool = False
    """Whether the study fits an effect for each pair. Then a patient who is in both groups is a pair, and samples of
    one who is in only one are merged."""
    own: Mapping[str, Role] = field(default_factory=dict)
    """Columns that the study reads itself. Those with the role `group` tell conditions apart, as a reagent does."""


@dataclass
class Facts:
    """A sheet while it is read."""

    sheet: pd.DataFrame
    path: Path
    roles: dict[str, Role]
    values: dict[str, Any] = field(default_factory=dict)
    """The columns of `Design.samples` that have been read so far."""
    notes: list[str] = field(default_factory=list)

    def free(self, kind: str) -> list[str]:
        """The columns of a kind that have no role yet and hold a value."""
        columns = columns_of(kind, (column for column in self.sheet.columns if column not in self.roles))
        return [column for column in columns if not is_unreported(self.sheet[column]).all()]

    def labels(self, column: str, cells: pd.Series | None = None) -> np.ndarray:
        """A column with one spelling of each label, and `""` where unknown."""
        written = self.sheet[column]
        cells = written.mask(is_unknown(written), "") if cells is None else cells
        unified = unify_labels(cells)
        if changed := sorted(set(zip(cells[cells != unified], unified[cells != unified], strict=True))):
            more = f", and likewise {len(changed) - 1} more" if len(changed) > 1 else ""
            self.notes.append(f"In {column!r}, {changed[0][0]!r} was read as {changed[0][1]!r}{more}.")
        return unified.to_numpy(dtype=object)

    @property
    def samples(self) -> pd.DataFrame:
        return pd.DataFrame({"sample": self.sheet["sample"].to_numpy(), "line": self.sheet.index, **self.values})


def describe_samples(sheet: pd.DataFrame, path: Path, question: Question) -> pd.DataFrame:
    """The `samples` of a `Design` alone, by which a study can choose the rows that it passes to `read_design`."""
    return read_facts(sheet, path, question).samples


def phenotype_cells(sheet: pd.DataFrame, path: Path, name: str) -> pd.Series:
    """The phenotype as written, by line. Where the sheet has no `group` or `tissue`, TCGA barcodes give it."""
    if simplify(name) in ("group", "tissue") and simplify(name) not in map(plain_name, sheet.columns):
        groups = [barcode.group if barcode else "" for barcode in map(parse_barcode, sheet["sample"])]
        if any(groups):
            return pd.Series(groups, index=sheet.index, name=name, dtype=str)
    return sheet[find_column(name, sheet.columns, path, "phenotype")]


def read_facts(sheet: pd.DataFrame, path: Path, question: Question) -> Facts:
    """All that the sheet says without the matrix. The order matters, since a column keeps the first role it gets."""
    require_at_least(len(sheet), 1, "samples", path)
    own = {column: role for column, role in question.own.items() if column in sheet}
    facts = Facts(sheet, path, {"sample": ("sample", "Names the samples.")} | own)
    barcodes = list(map(parse_barcode, sheet["sample"]))
    phenotype = phenotype_cells(sheet, path, question.phenotype) if question.phenotype else None
    if phenotype is not None and phenotype.name in sheet:
        facts.roles[str(phenotype.name)] = ("group", "The phenotype, which the analysis explains.")
    _read_survival(facts, question, phenotype)
    _read_groups(facts, question, phenotype, barcodes)
    _read_patients(facts, barcodes)
    _read_clinical(facts, question)
    conditions = [facts.values["group"] if phenotype is None else unify_labels(phenotype).to_numpy()]
    for column, (role, _) in own.items():
        if role == "group":
            conditions.append(facts.values.setdefault(column, facts.labels(column, sheet[column])))
    facts.values["condition"] = pd.MultiIndex.from_arrays(conditions).factorize()[0]
    facts.values["independent"] = independent_samples(facts.samples)
    return facts


def independent_samples(samples: pd.DataFrame) -> np.ndarray:
    """Marks one sample of each patient that is not of normal tissue: the primary tumour, then the first by name."""
    rivals = samples[~samples["normal"]].reset_index(names="row")
    rivals["second_choice"] = ~rivals["sample"].isin(one_per_patient(rivals["sample"]))
    chosen = rivals.sort_values(["later", "second_choice", "sample"]).drop_duplicates("patient")
    return samples.index.isin(chosen["row"])


def _read_survival(facts: Facts, question: Question, phenotype: pd.Series | None) -> None:
    sheet, path, survival = facts.sheet, facts.path, None
    event = find_column(question.event, sheet.columns, path, "event") if question.event else None
    if question.survival or (phenotype is not None and phenotype.name in sheet):
        try:
            survival = read_survival(sheet, path, None if phenotype is None else str(phenotype.name), event)
        except InputError as error:
            # Columns that nobody asked for, by a key or by the plain name, cost only the tests of survival.
            if phenotype is not None or {"time", "ostime"} & set(map(plain_name, sheet.columns)):
                raise
            facts.notes.append(f"Survival is not analysed. {str(error).replace(str(path), path.name)}")
    nothing = np.full(len(sheet), np.nan)
    facts.values |= {"time": survival.time if survival else nothing, "event": survival.event if survival else nothing}
    if survival:
        time, *last_seen = survival.times
        facts.roles[time] = ("time", "The time to the event, or to the end of follow-up.")
        facts.roles |= dict.fromkeys(last_seen, ("time", f"The time where {time!r} has none."))
        why = "Named by `event`" if event else f"Stands beside {time!r}"
        facts.roles[survival.event_column] = ("event", f"{why}: whether the event came, or the time is censored.")
    elif phenotype is not None and _is_survival_time(phenotype):
        facts.notes.append(
            f"No event stands beside {phenotype.name!r}, so it is taken as a plain number. If some times are "
            "censored, name the column that says so under `event`."
        )
    elif question.survival and len(lone := [one for one in sheet.columns if plain_name(one) in ("time", "event")]) == 1:
        facts.notes.append(f"Survival needs both 'time' and 'event', and the sheet has only {lone[0]!r}.")


def _is_survival_time(cells: pd.Series) -> bool:
    """A plain `time` may as well be that of a time course."""
    name = str(cells.name)
    is_named_so = bool(time_columns([name])) and plain_name(name) != "time"
    return is_named_so and codes.is_numeric(cells) and cells.nunique() > MOST_LABELS


def _read_groups(facts: Facts, question: Question, phenotype: pd.Series | None, barcodes: list[Barcode | None]) -> None:
    sheet = facts.sheet
    by_barcode = np.array([barcode.group if barcode else "" for barcode in barcodes], dtype=object)
    tissues = [codes.as_words(sheet[one]) for one in columns_of("group", sheet.columns) if _tells_tissues(sheet[one])]

    def said(pattern: str) -> np.ndarray:
        return np.any([np.zeros(len(sheet), bool), *(cells.str.fullmatch(pattern) for cells in tissues)], axis=0)

    normal = (by_barcode == "normal") | said(codes.NORMAL_TISSUE)
    if question.groups:
        group = _two_groups(facts, question.groups, by_barcode)
        normal = group == "normal"
    elif not np.isnan(event := np.asarray(facts.values["event"])).all():
        group = np.select([event == 1, event == 0], ["event", "censored"], "").astype(object)
    else:
        group = np.full(len(sheet), "", dtype=object) if phenotype is None else _phenotype_groups(facts, phenotype)
    facts.values |= {"group": group, "normal": normal, "later": said(codes.LATER_TUMOUR)}


def _tells_tissues(cells: pd.Series) -> bool:
    """`Normal` may also be a subtype or a body weight, and `control` an arm of a trial."""
    name = plain_name(str(cells.name))
    if name in ("group", "tissue", "tissuetype", "sampletype"):
        return True
    return "treatment" not in name and bool(codes.read_groups(cells, TISSUES)[~is_unknown(cells)].notna().all())


def _two_groups(facts: Facts, groups: tuple[str, str], by_barcode: np.ndarray) -> np.ndarray:
    """From the plainest column that tells the groups, and from barcodes where it does not."""
    sheet, path = facts.sheet, facts.path
    by_barcode = np.select([by_barcode == tissue for tissue in TISSUES], groups, "").astype(object)
    has_barcodes = (by_barcode != "").all()
    for column in facts.free("group"):
        cells, is_plain = sheet[column], plain_name(column) == "group"
        found = codes.read_groups(cells, groups).fillna("").to_numpy(dtype=object)
        group = np.where(is_unknown(cells) & (found == ""), by_barcode, found)
        clash = sheet["sample"][(by_barcode != "") & (by_barcode != group)]
        if (group != "").all() and (is_plain or (clash.empty and (groups != TISSUES or _tells_tissues(cells)))):
            facts.roles[column] = ("group", f"Tells {groups[1]} from {groups[0]} samples.")
            if len(clash):
                facts.notes.append(f"The column {column!r} overrules the barcodes of {examples(clash)}.")
            return group
        # Beside barcodes, a `group` that names no tissue at all is something else, such as a risk group.
        if is_plain and ((found != "").any() or not has_barcodes):
            raise refuse_cell(cells, pd.Series(group == ""), path, f"is not {groups[1]} or {groups[0]}.")
    if has_barcodes:
        facts.notes.append(f"The barcodes tell {groups[1]} from {groups[0]} samples.")
        return by_barcode
    raise InputError(
        f"{path} has no column 'group' that says {groups[1]} or {groups[0]} for each sample. "
        f"Its columns are {examples(sheet.columns, 12)}."
    )


def _phenotype_groups(facts: Facts, cells: pd.Series) -> np.ndarray:
    """The phenotype as a few labels, for the checks of quality."""
    if len(coded := cells[codes.is_missing_code(cells)]):
        facts.notes.append(f"In {cells.name!r}, {examples(coded.unique())} was read as unknown.")
    known = cells.mask(is_unknown(cells), "")
    if codes.is_numeric(cells) and known.nunique() > MOST_LABELS:
        values = codes.rough_numbers(cells).to_numpy()
        if not np.isnan(values).all():
            low, high = np.nanquantile(values, [1 / 3, 2 / 3])
            thirds = np.select([values <= low, values <= high, values > high], ["low", "middle", "high"], "")
            return thirds.astype(object)
    stages = known.map(stage_number)
    if not codes.is_numeric(cells) and stages[known != ""].notna().all():
        return stages.map(dict(enumerate(ROMAN))).fillna("").to_numpy(dtype=object)
    return unify_labels(known).to_numpy(dtype=object)


def _read_patients(facts: Facts, barcodes: list[Barcode | None]) -> None:
    """A sample whose patient nobody names is a patient of its own."""
    sheet = facts.sheet
    stated = {"patient": np.full(len(sheet), "", dtype=object), "pair": np.full(len(sheet), "", dtype=object)}
    reasons = {"patient": "Says whose each sample is.", "pair": "Says which samples belong together."}
    for kind, reason in reasons.items():
        if column := next((one for one in facts.free(kind) if kind == "pair" or _names_patients(sheet[one])), None):
            facts.roles[column] = (kind, reason)
            # An id may be any text, such as 99 or NX.
            unknown = is_missing(sheet[column]) | sheet[column].str.fullmatch(r"\[\D*\]|unknown", case=False)
            stated[kind] = facts.labels(column, sheet[column].mask(unknown, ""))
    patient = np.array([barcode.patient if barcode else "" for barcode in barcodes], dtype=object)
    for other in stated.values():
        patient = np.where(patient == "", other, patient)
    facts.values |= {
        "patient": np.where(patient == "", sheet["sample"].to_numpy(dtype=object), patient),
        "patient_known": patient != "",
        "pair": stated["pair"],
    }


def _names_patients(cells: pd.Series) -> bool:
    """A `patient` that is yes or no, a `mouse` that is WT or KO, and one `donor` for all tell no patients apart."""
    known = cells[~is_missing(cells)].rename("")
    is_group = codes.read_groups(known, TREATMENTS).notna() | known.str.fullmatch("yes|no|true|false", case=False)
    return known.nunique() > 1 and not is_group.all()


def _read_clinical(facts: Facts, question: Question) -> None:
    sheet, path = facts.sheet, facts.path
    facts.values |= dict.fromkeys(("age", "purity", "stage"), np.nan) | {"sex": "", "batch": ""}
    for kind in ("age", "purity"):
        if (found := facts.free(kind)) and codes.is_numeric(cells := codes.without_units(sheet[found[0]])):
            values = codes.rough_numbers(cells).to_numpy()
            in_days = kind == "age" and np.nanmedian(values) > OLDEST
            facts.values[kind] = values // DAYS_A_YEAR if in_days else values
    if found := facts.free("sex"):
        facts.values["sex"] = codes.decode(sheet[found[0]], codes.SEXES).fillna("").to_numpy(dtype=object)
    for column in facts.free("stage") if question.survival else []:
        stages = sheet[column].map(stage_number).astype(float)
        wrong = stages.isna() & ~is_unknown(sheet[column])
        if not wrong.any():
            facts.values["stage"] = stages.to_numpy()
            facts.roles[column] = ("covariate", "The stage, which only the tests of survival adjust for.")
            break
        if plain_name(column) == "stage":
            raise refuse_cell(sheet[column], wrong, path, "is not a stage from 0 to 4 or I to IV.")
