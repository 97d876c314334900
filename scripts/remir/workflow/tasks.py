"""Which jobs an analysis has, and the task of each."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from remir.steps import Exhibit, Step, load_study, table_name
from remir.workflow.analysis import Analysis
from remir.workflow.calls import why_paper_is_left_out
from remir.workflow.code import code_digest
from remir.workflow.files import File, files_in, without
from remir.workflow.layout import figure_files, record_file, result_file
from remir.workflow.records import read_record
from remir.workflow.settings import Settings
from remir.workflow.task_types import WORK, AnalysisTask, FiguresTask, Lender, SimulationTask, StepTask


class Tasks:
    """`has_decided(analysis, step)` says whether that step's record can be read yet, or raises to wait for it."""

    def __init__(self, settings: Settings, has_decided: Callable[[Analysis, str], bool]) -> None:
        self.settings, self._has_decided = settings, has_decided

    def step(self, analysis: Analysis, step: Step, part: int = 1, *, failed: Collection[str] = ()) -> StepTask:
        """It does without the earlier steps that have `failed`."""
        values = self.settings.offered_to(analysis, step.keys)
        if step.may_spare:
            values = without(values, self.unneeded(analysis, step), step.may_spare)
        if step.parts:
            values |= {"part": part, "parts": analysis.values[step.parts]}
        job = analysis.jobs_of(step)[part - 1]
        needs = [name for name in self._needs(analysis, step) if name not in failed]
        functions = [f"{WORK}.steps:run_step", load_study(analysis.study).function(step.function)]
        task = self._task(analysis, job, values, needs, functions)
        task["needs"] = dict.fromkeys(step.needs) | task["needs"]

        named_files = self.named_files(analysis) if step.name == "prepare" else {}
        borrowed = self._lenders(step)
        task["stamped"] += [file["path"] for file in named_files.values()]
        task["stamped"] += [path for lender in borrowed for path in lender["tables"].values()]
        is_fetched = self.settings.locator.is_fetched
        if any(map(is_fetched, task["stamped"])) and not self._may_fetch(analysis, step):
            task["stamped"] = [path for path in task["stamped"] if not is_fetched(path)]
        result = analysis.result(job)
        return StepTask(**task, step=step.name, result=result, named_files=named_files, borrowed=borrowed)

    def figures(self, analysis: Analysis, job: str, exhibits: Sequence[Exhibit], **wildcard: str) -> FiguresTask:
        study = load_study(analysis.study)
        keys = ["simulated", *(key for exhibit in exhibits for key in exhibit.keys)]
        needs = list(dict.fromkeys(name for exhibit in exhibits for name in exhibit.needs))
        functions = [f"{WORK}.figures:draw_figures", *(study.function(exhibit.draw) for exhibit in exhibits)]
        task = self._task(analysis, job, {key: analysis.values[key] for key in keys} | wildcard, needs, functions)
        return FiguresTask(**task, exhibits={exhibit.name: (exhibit.draw, exhibit.simulated) for exhibit in exhibits})

    def simulation(self, study: str) -> SimulationTask:
        functions = [f"{WORK}.steps:simulate", load_study(study).function("simulate:simulate")]
        return SimulationTask(
            code=code_digest(*functions),
            record=f"{self.settings.results}/{record_file(f'simulate_{study}')}",
            stamped=[],
            read=[],
            study=study,
            folder=f"{self.settings.results}/simulated/{study}",
            functions=functions,
            seed=self.settings.config["seed"],
        )

    def steps(self, analysis: Analysis) -> list[Step]:
        """Those of a whole run."""
        has_paper = not self.left_out(analysis)
        return [
            step
            for step in load_study(analysis.study).steps
            if analysis.asks_for(step) and (has_paper or not step.paper) and (not step.borrows or self._lenders(step))
        ]

    def jobs(self, analysis: Analysis) -> dict[str, list[str]]:
        """The files that each job of a whole run makes, by the job's record."""
        study, steps = load_study(analysis.study), self.steps(analysis)
        made = {job: [result_file(job), *step.tables] for step in steps for job in analysis.jobs_of(step)}
        exhibits = study.exhibits_of(steps)
        for job, drawn in study.figure_jobs().items():
            if drawn[0] in exhibits:
                made[job] = [file for one in drawn for file in figure_files(one, one.name)]
        if patterned := [one for one in exhibits if one.wildcard]:
            for name in self._decision(analysis, "prepare").get("figures", []):
                made |= {f"figures/{name}": figure_files(one, name) for one in patterned if one.match(name)}
        return {
            analysis.record(job): [f"{analysis.folder}/{file.rstrip('/')}" for file in files]
            for job, files in made.items()
        }

    def targets(self, analysis: Analysis) -> list[str]:
        return [file for record, files in self.jobs(analysis).items() for file in (record, *files)]

    def left_out(self, analysis: Analysis) -> str:
        """Why the paper's method does not run, or nothing if it does."""
        published = analysis.values["published"]
        if published is False or analysis.is_vouched_for:
            return why_paper_is_left_out(published, 0, "")
        prepared = self._decision(analysis, "prepare")
        if not prepared:
            return "The paper's method and its controls did not run, as the inputs were not read."
        return why_paper_is_left_out(published, prepared["paper_minutes"], prepared["paper_obstacle"])

    def named_files(self, analysis: Analysis) -> dict[str, File]:
        """The files that the analysis's sample sheet names."""
        if load_study(analysis.study).steps[0].name != "plan":
            return {}
        named = self._decision(analysis, "plan").get("files", {})
        paths = {name: self.settings.locator.locate(reference) for name, reference in named.items()}
        return {name: File(reference=named[name], path=path, required=True) for name, path in paths.items() if path}

    def unneeded(self, analysis: Analysis, step: Step) -> list[str]:
        """The references that the step can spare. Until that is decided, it is all that it may."""
        decisions = [self._decision(analysis, name) for name in _deciding_before(analysis, step)]
        return [name for decision in decisions for name in decision.get("unneeded", step.may_spare)]

    def _needs(self, analysis: Analysis, step: Step) -> list[str]:
        """The earlier steps that it needs, less those that are left out."""
        needed = list(filter(analysis.asks_for, map(load_study(analysis.study).step, step.needs)))
        # A step of the paper's that is asked for by name runs whatever `published` says.
        if not step.paper and any(one.paper for one in needed) and self.left_out(analysis):
            needed = [one for one in needed if not one.paper]
        return [one.name for one in needed]

    def _task(
        self, analysis: Analysis, job: str, values: dict[str, Any], needs: list[str], functions: list[str]
    ) -> AnalysisTask:
        study = load_study(analysis.study)
        jobs = {name: analysis.jobs_of(study.step(name)) for name in needs}
        earlier = [one for some in jobs.values() for one in some]
        return AnalysisTask(
            code=code_digest(*functions),
            record=analysis.record(job),
            stamped=[*(file["path"] for file in files_in(values)), *map(analysis.record, earlier)],
            read=list(map(analysis.result, earlier)),
            study=study.name,
            folder=analysis.folder,
            functions=functions,
            values=values,
            needs={
                name: list(map(analysis.result, some)) if study.step(name).parts else analysis.result(name)
                for name, some in jobs.items()
            },
        )

    def _decision(self, analysis: Analysis, step: str) -> dict[str, Any]:
        return read_record(analysis.record(step)) if self._has_decided(analysis, step) else {}

    def _may_fetch(self, analysis: Analysis, step: Step) -> bool:
        """A step's references are fetched only once the user's own files have passed the checks before it."""
        checks = _deciding_before(analysis, step)
        return analysis.is_vouched_for or all(self._has_decided(analysis, one) for one in checks)

    def _lenders(self, step: Step) -> list[Lender]:
        return [
            Lender(
                study=study,
                name=lender.name,
                options={key: lender.values[key] for key in wanted if key in lender.values},
                tables={table_name(file): f"{lender.folder}/{file}" for file in wanted if file not in lender.values},
            )
            for study, wanted in step.borrows.items()
            for lender in self.settings.analyses(study)
        ]


def _deciding_before(analysis: Analysis, step: Step) -> list[str]:
    steps = list(load_study(analysis.study).steps)
    return [earlier.name for earlier in steps[: steps.index(step)] if earlier.decides]
