"""The step `findings`: tests the genes, finds the seeds, judges each strand, and says why each gene changed."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from remir.identifiers.genes import GeneSymbols
from remir.identifiers.matures import MatureSequences
from remir.methods.progress import progress_bar
from remir.results import NotRun
from remir.studies.offtarget.findings import effects, genes, seeds, sirnas
from remir.studies.offtarget.findings.sites import locate_sites
from remir.studies.offtarget.findings.strands import Strand, is_aimless, mirna_named, strands_of, with_targets
from remir.studies.offtarget.response import fit_experiment, label_genes
from remir.studies.offtarget.results import Experiments, Findings, Reagent, Response
from remir.studies.offtarget.targets import listed_targets

NO_UTRS = NotRun("it needs the genes' 3' UTRs, under `utrs`", lacks_reference=True)
NO_SIRNAS = NotRun("no reagent has a `target` in the sheet")


@dataclass(frozen=True)
class References:
    symbols: Path | None
    utrs: list[Path] | None
    targets: list[Path] | None
    mirbase: list[Path] | None


def find(prepare: Experiments, references: References, fdr: float, seed: int) -> Findings:
    """The dictionaries here are by experiment."""
    responses = {one.name: fit_experiment(one) for one in progress_bar(prepare.transfections, "Tests")}
    responses |= prepare.finished

    symbols, matures = GeneSymbols.load(references.symbols), MatureSequences(references.mirbase or [])
    reagents = {name: with_targets(prepare.reagents[name], one.genes, symbols) for name, one in responses.items()}
    named = {mirna_named(reagent) for some in reagents.values() for reagent in some} - {""}
    targets_of_named, targets_of_all = listed_targets(named, references.targets, references.mirbase, symbols)
    target_sets = list(dict.fromkeys(targets_of_all.values()))
    sites, notes = locate_sites(responses, prepare.organisms, references.utrs or [], symbols, target_sets)
    strands: dict[str, list[Strand]] = {name: [] for name in responses}
    for name, some in reagents.items():
        for reagent in some:
            strands[name] += strands_of(reagent, prepare.organisms[name], matures, targets_of_named)

    found, landscapes = seeds.discover(sites, fdr)
    found = seeds.explain_seeds(found, landscapes, reagents, strands)
    found = seeds.with_mirnas(found, prepare.organisms, matures)

    tests = effects.StrandTests(np.random.default_rng(seed))
    for name in progress_bar(list(responses), "Reagents"):
        strands[name] += seeds.discovered_strands(found[found["experiment"] == name], reagents[name], targets_of_all)
        tests.test_experiment(name, reagents[name], strands[name], sites[name])
    verdicts = tests.verdicts(fdr)

    matches = {}
    for name in responses:
        acting = effects.acting(name, strands[name], verdicts)
        matches[name] = genes.match_sites(reagents[name], strands[name], acting, sites[name])
    labelled = {name: label_genes(response, matches[name], fdr) for name, response in responses.items()}
    responses = genes.keep_discoveries(labelled, fdr)
    groups = sirnas.group_sirnas(responses, reagents)
    rivals = [sirnas.mark_on_target(group, responses, matches, strands, fdr) for group in groups.values()]

    tables = genes.gene_tables(responses) | tests.tables(verdicts)
    tables["findings/seeds"] = found if landscapes else NO_UTRS
    tables["findings/knock_downs"] = sirnas.knock_downs(groups, responses, fdr) if groups else NO_SIRNAS
    return Findings(
        tables=tables,
        notes=[*notes, *_notes(prepare.reagents, reagents, responses)],
        responses=responses,
        without_seeds={name: sites[name].unexplained_changes(strands[name]) for name in responses},
        landscapes=landscapes,
        curves=tests.curves,
        rivals=[one for one in rivals if one],
    )


def _notes(
    given: Mapping[str, list[Reagent]], reagents: Mapping[str, list[Reagent]], responses: Mapping[str, Response]
) -> list[str]:
    notes = []
    for name, response in responses.items():
        for before, reagent in zip(given[name], reagents[name], strict=True):
            if reagent.target and not before.target:
                notes.append(f"In {name}, {reagent.name} is taken to be aimed at {reagent.target}, by its name.")
        if len(aimless := [one.name for one in reagents[name] if is_aimless(one)]) > 1:
            notes.append(
                f"In {name}, what {' and '.join(aimless[:2])} share may be on-target or common. Give their `target`."
            )
        if len(response.mirnas) < sum(not one.is_control for one in reagents[name]):
            notes.append(f"{name} has too few samples to tell its reagents apart, so they were tested as one.")
        if not response.has_p:
            notes.append(
                f"{name} has fold changes without P-values, so single genes were tested only as direct targets."
            )
    return notes
