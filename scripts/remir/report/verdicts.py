"""Whether each paper's main claim holds, by the rule that `config/claims/<study>.yaml` states beforehand."""

import math
import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from remir.report.run import AnalysisRun, Run
from remir.steps import STUDIES

HOLDS, IN_PART, FAILS, UNTESTED = "holds", "holds in part", "does not hold", "could not be tested"
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq}
# The most telling first.
KINDS_OF_DATA = {
    "paper": "the paper's data",
    "stand-in": "stand-in data, not the paper's",
    "own": "other data than the paper's",
    "simulated": "simulated data",
}


@dataclass(frozen=True)
class Part:
    statement: str
    rule: str
    verdict: str
    why: str


@dataclass(frozen=True)
class Verdict:
    study: str
    claim: str
    verdict: str
    why: str
    """One sentence."""
    picture: str = ""
    """The name of an exhibit of `analysis`."""
    analysis: AnalysisRun | None = None
    parts: list[Part] = field(default_factory=list)

    @property
    def rests_on(self) -> str:
        return KINDS_OF_DATA[self.analysis.data] if self.analysis else ""

    @property
    def tally(self) -> str:
        """So that one part of four does not read as half."""
        if self.verdict == UNTESTED:
            return ""
        outcomes = [part.verdict for part in self.parts]
        untested = f", {outcomes.count(UNTESTED)} not tested" if UNTESTED in outcomes else ""
        return f"parts that hold: {outcomes.count(HOLDS)} of {len(outcomes)}{untested}"


def judge_papers(run: Run) -> list[Verdict]:
    return [_judge_paper(study, read_rule(run.config_folder / "claims" / f"{study}.yaml"), run) for study in STUDIES]


def read_rule(path: Path) -> dict[str, Any]:
    return yaml.safe_load(path.read_bytes())


def most_telling_first(run: Run, study: str) -> list[AnalysisRun]:
    analyses = [analysis for analysis in run.analyses if analysis.study == study]
    return sorted(analyses, key=lambda analysis: list(KINDS_OF_DATA).index(analysis.data))


def judge_parts(rule: dict[str, Any], facts: Mapping[str, float]) -> list[Part]:
    # JSON gives every fact as a float, and a sentence should not say "84.0 pairs".
    known = {name: _plain(value) for name, value in facts.items() if not math.isnan(value)}
    parts = []
    for part in rule["parts"]:
        left, comparison, right = part["holds_if"].split()
        ours = known.get(left)
        threshold = known.get(right) if right.isidentifier() else float(right)
        if ours is None or threshold is None:
            parts.append(Part(part["part"], part["holds_if"], UNTESTED, ""))
            continue
        holds = COMPARISONS[comparison](ours, threshold)
        why = part["if_so" if holds else "if_not"].format_map({**facts, **known})
        parts.append(Part(part["part"], part["holds_if"], HOLDS if holds else FAILS, _sentence([why])))
    return parts


def combine(parts: list[Part]) -> tuple[str, str]:
    """The verdict over the parts that could be tested, and one sentence from the first of them that decide it."""
    held = [part.why for part in parts if part.verdict == HOLDS]
    failed = [part.why for part in parts if part.verdict == FAILS]
    if held and failed:
        return IN_PART, _sentence([held[0], failed[0]], "; but ")
    if held:
        return HOLDS, _sentence(held[:2], "; and ")
    if failed:
        return FAILS, _sentence(failed[:2], "; and ")
    return UNTESTED, ""


def _judge_paper(study: str, rule: dict[str, Any], run: Run) -> Verdict:
    analyses = most_telling_first(run, study)
    # A user's data may be of any tissue or phenotype, and so cannot test a claim about one.
    fitting = [analysis for analysis in analyses if analysis.data != "own" or "only_about" not in rule]
    for analysis in fitting:
        parts = judge_parts(rule, analysis.summary.facts if analysis.summary else {})
        verdict, why = combine(parts)
        if verdict == UNTESTED:
            continue
        if analysis.data == "simulated":
            why = f"Simulated data cannot test a claim about real miRNAs; on them, the rule gives “{verdict}”."
            verdict = UNTESTED
        return Verdict(study, rule["claim"], verdict, why, rule["picture"], analysis, parts)

    if not analyses:
        why = _sentence([run.absent[study]])
    elif not fitting:
        why = f"The claim is about {rule['only_about']}, and this run is on other data than the paper's."
    elif analyses[0].failures:
        why = f"The analysis {analyses[0].name} failed: {analyses[0].failures[0]}"
    else:
        why = analyses[0].left_out or "The data of this run allow none of the rule's tests."
    return Verdict(study, rule["claim"], UNTESTED, why)


def _plain(value: float) -> float:
    return int(value) if float(value).is_integer() and abs(value) < 1e15 else value


def _sentence(clauses: list[str], joint: str = "") -> str:
    first, *rest = (clause.strip().removesuffix(".") for clause in clauses)
    # "More" loses its capital within a sentence, and "MiRAI" keeps it.
    rest = [clause[0].lower() + clause[1:] if clause.split()[0].istitle() else clause for clause in rest]
    first = first[0].upper() + first[1:] if first.split()[0].islower() else first
    return f"{joint.join([first, *rest])}."
