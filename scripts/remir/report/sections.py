"""An analysis's part of the page: its exhibits in reading order, and what it lacks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from remir.report.claims import MEASUREMENTS
from remir.report.papers import PAPERS
from remir.report.run import AnalysisRun, Shown

DESIGN_EXHIBITS = ("design", "quality")
RESULT_FOLDERS = ("findings", "published", "controls")
PAPER_FOLDERS = ("published/", "controls/")
# Further figures of one exhibit are only linked, which bounds the page's size.
MOST_FIGURES = 12


@dataclass(frozen=True)
class Item:
    """An exhibit that was made, with the controls to read it with."""

    name: str
    title: str
    caption: str = ""
    figures: dict[str, Path] = field(default_factory=dict)
    further_figures: list[Path] = field(default_factory=list)
    table: Path | None = None
    controls: list["Item"] = field(default_factory=list)


@dataclass(frozen=True)
class Section:
    analysis: AnalysisRun
    design: list[Item]
    findings: list[Item]
    paper: list[Item]
    further_findings: list[Item]
    further_paper: list[Item]
    """The tables that no exhibit shows, outside the paper's folders and within them."""
    other_files: list[Path]
    not_made: dict[str, str]
    """The reason, by title."""

    @property
    def title(self) -> str:
        return f"{PAPERS[self.analysis.study].topic}: {self.analysis.name}"

    def items(self) -> Iterator[tuple[Item, bool]]:
        """Each with whether it is of the paper's method."""
        ours, theirs = [*self.findings, *self.design, *self.further_findings], [*self.paper, *self.further_paper]
        for items, is_of_paper in ((ours, False), (theirs, True)):
            yield from ((one, is_of_paper) for item in items for one in [item, *item.controls])


def lay_out(analysis: AnalysisRun) -> Section:
    made = {one.exhibit.name: one for one in analysis.exhibits if one.figures or one.table}
    remarks = analysis.summary.remarks if analysis.summary else {}
    # A control stands within the exhibit that it is read with, unless that was not made.
    leading = [one for one in made.values() if one.exhibit.beside not in made]
    ours = [_as_item(one, made, remarks) for one in leading if not one.is_of_paper]
    further, other_files = _further_files(analysis)
    return Section(
        analysis=analysis,
        design=[item for item in ours if item.name.startswith(DESIGN_EXHIBITS)],
        findings=[item for item in ours if not item.name.startswith(DESIGN_EXHIBITS)],
        paper=[_as_item(one, made, remarks) for one in leading if one.is_of_paper],
        further_findings=[item for item in further if not item.name.startswith(PAPER_FOLDERS)],
        further_paper=[item for item in further if item.name.startswith(PAPER_FOLDERS)],
        other_files=other_files,
        not_made={one.exhibit.title: one.not_made for one in analysis.exhibits if one.exhibit.name not in made},
    )


def _as_item(shown: Shown, made: dict[str, Shown], remarks: dict[str, str]) -> Item:
    exhibit = shown.exhibit
    sentences = [exhibit.caption, remarks.get(exhibit.name)]
    if shown.not_made:
        sentences.append(f"Its {'table' if shown.figures else 'figure'} was not made ({shown.not_made.rstrip('.')}).")
    figures = list(shown.figures.items())
    return Item(
        name=exhibit.name,
        title=exhibit.title,
        caption=" ".join(filter(None, sentences)),
        figures=dict(figures[:MOST_FIGURES]),
        further_figures=[path for _, path in figures[MOST_FIGURES:]],
        table=shown.table,
        controls=[_as_item(other, made, remarks) for other in made.values() if other.exhibit.beside == exhibit.name],
    )


def _further_files(analysis: AnalysisRun) -> tuple[list[Item], list[Path]]:
    """Of the files that no exhibit shows: the tables, and what can only be linked."""
    passed_over = {analysis.folder / MEASUREMENTS, *(one.table for one in analysis.exhibits)}
    passed_over |= {analysis.folder / f"{name}{suffix}" for name in analysis.not_run for suffix in (".tsv", ".tsv.gz")}
    tables, linked = [], []
    for path in (path for path in analysis.tables if path not in passed_over):
        name = path.relative_to(analysis.folder)
        if len(name.parts) > 1 and name.parts[0] not in RESULT_FOLDERS:
            # Any other folder holds files for programs, such as splits to train on, and is linked as a whole.
            linked.append(analysis.folder / name.parts[0])
        elif ".tsv" in path.suffixes:
            tables.append(Item(name.as_posix(), name.as_posix(), table=path))
        else:
            linked.append(path)
    return tables, list(dict.fromkeys(linked))


def shortfalls(analysis: AnalysisRun) -> list[str]:
    """Sentences that name each source that the analysis did without, with the cause, and then what that cost."""
    sentences = [
        f"In place of {file.name}, {file.release} was used: {file.last_resort.removesuffix('.')}."
        for file in analysis.inputs
        if file.last_resort
    ]
    if not analysis.missing:
        return sentences
    by_cause = _grouped(analysis.missing)
    sentences += [f"Missing: {', '.join(names)}. {cause.removesuffix('.')}." for cause, names in by_cause.items()]
    exhibits = [one.exhibit for one in analysis.exhibits]
    if lost := [one.title for one in exhibits if one.name in analysis.lost or one.table_name in analysis.lost]:
        return [*sentences, f"Not made: {_quoted(lost)}."]
    return [*sentences, "Its results rest on the references that were left."] if analysis.summary else sentences


def _grouped(reasons: dict[str, str]) -> dict[str, list[str]]:
    return {reason: [name for name in reasons if reasons[name] == reason] for reason in reasons.values()}


def _quoted(titles: Iterable[str]) -> str:
    return ", ".join(f"“{title}”" for title in titles)
