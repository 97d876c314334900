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

    def as_item(shown: Shown) -> Item:
        exhibit, figures = shown.exhibit, list(shown.figures.items())
        lacking = (
            shown.not_made and f"Its {'table' if figures else 'figure'} was not made ({shown.not_made.rstrip('.')})."
        )
        return Item(
            name=exhibit.name,
            title=exhibit.title,
            caption=" ".join(filter(None, [exhibit.caption, remarks.get(exhibit.name), lacking])),
            figures=dict(figures[:MOST_FIGURES]),
            further_figures=[path for _, path in figures[MOST_FIGURES:]],
            table=shown.table,
            controls=[as_item(other) for other in made.values() if other.exhibit.beside == exhibit.name],
        )

    leading = [one for one in made.values() if one.exhibit.beside not in made]
    ours = [as_item(one) for one in leading if not one.is_of_paper]
    unlisted = {analysis.folder / MEASUREMENTS, *(one.table for one in made.values())}
    unlisted |= {analysis.folder / f"{name}{suffix}" for name in analysis.not_run for suffix in (".tsv", ".tsv.gz")}
    rest = {path: path.relative_to(analysis.folder) for path in analysis.tables if path not in unlisted}
    # Any other folder holds files for programs, such as splits to train on, and is linked as a whole.
    apart = {
        path: name.parts[0] for path, name in rest.items() if name.parts[1:] and name.parts[0] not in RESULT_FOLDERS
    }
    names = {path: name.as_posix() for path, name in rest.items() if ".tsv" in path.suffixes and path not in apart}
    others = [analysis.folder / apart.get(path, name) for path, name in rest.items() if path not in names]
    further = [Item(name, name, table=path) for path, name in names.items()]
    return Section(
        analysis=analysis,
        design=[item for item in ours if item.name.startswith(DESIGN_EXHIBITS)],
        findings=[item for item in ours if not item.name.startswith(DESIGN_EXHIBITS)],
        paper=[as_item(one) for one in leading if one.is_of_paper],
        further_findings=[item for item in further if not item.name.startswith(PAPER_FOLDERS)],
        further_paper=[item for item in further if item.name.startswith(PAPER_FOLDERS)],
        other_files=list(dict.fromkeys(others)),
        not_made={one.exhibit.title: one.not_made for one in analysis.exhibits if one.exhibit.name not in made},
    )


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
