"""`report.html`: one page that holds its own figures, tables, styles and scripts."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import pandas as pd
from markupsafe import Markup, escape

from remir.report.cards import make_card
from remir.report.citations import read_citations
from remir.report.claims import DIFFERS, VERDICTS, in_words
from remir.report.glossary import Glossary
from remir.report.methods_text import Methods
from remir.report.mirnas import KINDS
from remir.report.names import MIRNA, NAME_COLUMNS, SAME_WORD
from remir.report.packed_figures import PackedFigure, pack_figures, size_of
from remir.report.packed_tables import PackedTable, Tables, pack_frame
from remir.report.papers import PAPERS
from remir.report.run import Run
from remir.report.sections import lay_out, shortfalls
from remir.report.show import MIRNAS
from remir.report.verdicts import Verdict

# Mail servers commonly refuse more than 10 MB. The rest of that is for scripts, styles and the Methods.
ROOM = 9_400_000
TEXT_OF_AN_ANALYSIS = 100_000
# Figures give up their full colours before tables give up rows, down to this.
LEAST_FOR_FIGURES = 2_000_000
# Claims to room: a reader looks first in findings.tsv, then in the other exhibits of the findings.
MAIN_WEIGHT, FINDINGS_WEIGHT, OTHER_WEIGHT = 12, 3, 1
CLAIM_COLUMNS = {
    "description": "number",
    "published": "paper",
    "reproduced": "here",
    "verdict": "verdict",
    "reason": "why",
    "tolerance": "tolerance",
}
EVIDENCE_CAPTION = (
    "A row's kind is “finding” if it is a result to act on, “published” if it comes from a paper's method, “tested” if "
    "the miRNA was tested and showed nothing, and else “input”."
)


@dataclass(frozen=True)
class Listed:
    """A table that the page's search and `remir show` go through."""

    file: str
    title: str
    caption: str
    place: str
    is_of_paper: bool = False


class Page:
    def __init__(self, run: Run, renamed: list[list[str]]) -> None:
        self.run, self.renamed = run, renamed
        self.sections = list(map(lay_out, run.analyses))
        self.tables = {
            run.results / MIRNAS: Listed(MIRNAS, "What each analysis says of each miRNA", EVIDENCE_CAPTION, "")
        }
        self._figures: list[Path] = []
        # Every analysis's findings come before any paper's method, in a search and in their claim to room.
        items = [(item, of_paper, section) for section in self.sections for item, of_paper in section.items()]
        for item, is_of_paper, section in sorted(items, key=lambda one: one[1]):
            self._figures += item.figures.values()
            if item.table and item.table not in self.tables:
                place = f"{section.title}, the paper’s method" if is_of_paper else section.title
                self.tables[item.table] = Listed(self._name(item.table), item.title, item.caption, place, is_of_paper)

    def render(self, *, claims: pd.DataFrame, verdicts: list[Verdict], methods: Methods, provenance: Any) -> str:
        figures, tables = self._pack()
        embedded = {one.file: _embedded(tables[path], asdict(one), searched=True) for path, one in self.tables.items()}
        for name, table in self._own_tables(claims, provenance).items():
            embedded[name] = _embedded(pack_frame(table, ROOM), {"file": name}, searched=False)

        shown = [verdict for verdict in verdicts if self._has_scorecard() and self._was_asked_for(verdict.study)]
        works = read_citations(self.run.config_folder / "citations.bib")
        return self._template().render(
            sections=self.sections,
            cards=[make_card(verdict, self.sections, claims) for verdict in shown],
            papers={study: {"short": works[one.citation].short} | one._asdict() for study, one in PAPERS.items()},
            shortfalls={one.title: lacks for one in self.sections if (lacks := shortfalls(one.analysis))},
            absent=self.run.dropped,
            releases=sorted(
                {one.release for each in self.run.analyses for one in each.inputs} - {""}, key=str.casefold
            ),
            methods=methods,
            provenance=json.dumps(provenance, indent=1, ensure_ascii=False),
            figures=figures,
            figures_drawn={},
            tables=embedded,
            glossary=Glossary(),
            rules=self._rules(),
        )

    def _pack(self) -> tuple[dict[Path, PackedFigure], dict[Path, PackedTable]]:
        room = max(ROOM - TEXT_OF_AN_ANALYSIS * len(self.sections), ROOM // 4)
        tables = Tables({path: self._weight(path) for path in self.tables})
        # Tables keep up to a quarter of the room, even if figures must then be left out.
        limit = room - min(tables.estimated_size, room // 4)
        figures = pack_figures(self._figures, max(room - tables.estimated_size, LEAST_FOR_FIGURES), limit)
        return figures, tables.pack(room - size_of(figures))

    def _weight(self, path: Path) -> float:
        if path.name in {"findings.tsv", MIRNAS}:
            return MAIN_WEIGHT
        return FINDINGS_WEIGHT if self.tables[path].caption and not self.tables[path].is_of_paper else OTHER_WEIGHT

    def _rules(self) -> dict[str, Any]:
        """What the page's scripts need to know."""
        titles = {
            one.analysis.label: f"{one.title} (simulated data)" if one.analysis.data == "simulated" else one.title
            for one in self.sections
        }
        return {
            "mirna": MIRNA,
            "sameWord": SAME_WORD,
            "nameColumns": NAME_COLUMNS,
            "renamed": self.renamed,
            "kinds": KINDS,
            "analyses": titles,
            # Whether this picture loads tells the page whether it still lies in its folder.
            "probe": quote(self._name(self._figures[0])) if self._figures else "",
        }

    def _has_scorecard(self) -> bool:
        """The papers' runs and the demo have one. A user's own run, also on the starter's examples, has none."""
        return any(
            analysis.data in {"paper", "stand-in"} or any(one.name.startswith("simulated:") for one in analysis.inputs)
            for analysis in self.run.analyses
        )

    def _was_asked_for(self, study: str) -> bool:
        return study not in self.run.absent or any(label.startswith(f"{study}/") for label in self.run.dropped)

    def _own_tables(self, claims: pd.DataFrame, provenance: Any) -> dict[str, pd.DataFrame]:
        """The tables that only the page has, by the name under which they are saved."""
        tables = {"sources.tsv": pd.DataFrame(provenance["sources"])} if provenance["sources"] else {}
        order = [DIFFERS, *VERDICTS]
        measured = claims[claims["reproduced"] != ""]
        measured = measured.sort_values("verdict", key=lambda verdicts: verdicts.map(order.index), kind="stable")
        measured = measured.assign(
            reason=measured["reason"].str.replace(r"^within the tolerance \(.*?\)(; )?", "", regex=True),
            tolerance=measured["tolerance"].map(in_words),
        )
        for (study, name), rows in measured.groupby(["study", "analysis"]):
            tables[f"{study}/{name}/claims.tsv"] = rows[list(CLAIM_COLUMNS)].rename(columns=CLAIM_COLUMNS)
        return tables

    def _name(self, path: Path) -> str:
        return path.relative_to(self.run.results).as_posix()

    def _template(self) -> jinja2.Template:
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("remir.report"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters |= {"name": self._name, "prose": _prose}
        # Scripts and styles go in as they are: they are not templates.
        environment.globals["verbatim"] = lambda file: (Path(__file__).parent / "templates" / file).read_text("utf-8")
        return environment.get_template("page.html")


def _prose(text: str) -> Markup:
    """Sentences put config keys between backticks, which reads well in a terminal."""
    return Markup(re.sub(r"`([\w.: ]+)`", r"<code>\1</code>", str(escape(text))))


def _embedded(table: PackedTable, about: dict[str, Any], *, searched: bool) -> dict[str, Any]:
    size = {"rows": table.rows, "total": table.total, "shortened": table.shortened}
    return {"data": table.data, "about": about | size | {"searched": searched}}
