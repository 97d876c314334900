"""The sentences that answer a user's question."""

from collections.abc import Iterator

import pandas as pd

from remir.report.summary import count
from remir.studies.cerna.results import LEVEL, NOT_TESTED, PERMUTED, SHUFFLED, SUPPORTED
from remir.studies.cerna.summary.gathered import Options, Results

STABLE = 0.9
NAMED = 3  # of a list, in a sentence


def answer(results: Results) -> str:
    regulators, pairs, triplets = results["findings/regulators"], results["findings/targets"], results["findings"]
    if regulators is None or pairs is None:
        modules = _are(len(results.modules.names), "module")
        return f"There {modules}; regulation was not tested, for want of a table of miRNA targets."
    if regulators.empty and pairs.empty:
        return "No miRNA's listed targets fall more than decoy genes, so there is no regulator, target or triplet."
    if len(regulators):
        subject = f"{len(regulators):,} miRNAs repress their" if len(regulators) > 1 else "One miRNA represses its"
        lead = "led by " if len(regulators) > NAMED else ""
        repression = f"{subject} targets ({lead}{_first(regulators['mirna'])})"
    else:
        repression = f"No miRNA represses its targets as a whole, but {count(len(pairs), 'single target')} stood out"
    if triplets is None:
        return f"{repression}; triplets could not be tested."
    if triplets.empty:
        return f"{repression}, and the search finds no lncRNA with the pattern of a sponge."
    return f"{repression}, and the pattern of a sponge holds in {count(len(triplets), 'lncRNA-miRNA-mRNA triplet')}."


def details(results: Results, options: Options) -> list[str]:
    return [
        *_regulation(results, options.fdr_of_targets),
        *_triplets(results),
        *_nulls(results),
        *_hypotheses(results),
        *_modules(results),
        *_survival(results),
        *_validation(results),
    ]


def _first(names: pd.Series) -> str:
    *others, last = names.head(NAMED)
    return f"{', '.join(others)} and {last}" if others else last


def _are(number: int, noun: str) -> str:
    return f"{'is' if number == 1 else 'are'} {count(number, noun)}"


def _regulation(results: Results, target_fdr: float) -> Iterator[str]:
    if (mirnas := results["findings/mirnas"]) is None:
        return
    regulators, tested = results.findings.table("findings/regulators"), mirnas.dropna(subset="p")
    if len(pairs := results.findings.table("findings/targets")):
        validated = (pairs["evidence"] == "validated").sum()
        shown = f", {validated} of them validated by experiment" if validated else ""
        yield f"There {_are(len(pairs), 'single target')} at a false discovery rate of {target_fdr:g}{shown}."
    if len(regulators):
        rising = (mirnas["result"] == "targets rise").sum()
        yield (
            "Chance or confounding would make targets rise as often as fall, and of "
            f"{count(len(tested), 'miRNA')} they rise for {rising or 'none'}."
        )
        seeds = regulators["seed"].mask(regulators["seed"] == "", regulators["mirna"]).nunique()
        if seeds < len(regulators):
            families = count(seeds, "family", "families")
            yield f"miRNAs with one seed share their targets, so the regulators amount to {families}."
    elif len(falling := tested[tested["effect"] < 0]):
        best = falling.iloc[0]
        yield f"The miRNA whose targets fall most is {best['mirna']} (adjusted P {best['p_adjusted']:.2g})."
    if pairs.empty and mirnas["best_target_r"].notna().any():
        best = mirnas.sort_values("best_target_r").iloc[0]
        yield f"The best single pair is {best['mirna']} and {best['best_target']} (r {best['best_target_r']:.2f})."


def _triplets(results: Results) -> Iterator[str]:
    triplets, candidates = results["findings"], results["findings/candidates"]
    if triplets is None or candidates is None:
        return
    if len(shown := triplets if len(triplets) else candidates):
        best = shown.iloc[0]
        yield (
            f"The best {'triplet' if len(triplets) else 'candidate, which is no finding,'} is {best['lncrna']} / "
            f"{best['mirna']} / {best['mrna']}, whose miRNA correlates {best['r_lncrna_mirna']:.2f} with the lncRNA "
            f"and {best['r_mrna_mirna']:.2f} with the mRNA."
        )
    if triplets.empty:
        yield (
            f"These {results.prepare.cohort.independent.sum():,} tumours would usually have shown a sponge whose miRNA "
            f"correlates {results.findings.detectable:.2f} with both RNAs, "
            "once covariates and broad patterns are held fixed."
        )


def _nulls(results: Results) -> Iterator[str]:
    if (nulls := results["controls/triplet_nulls"]) is not None:
        permuted, shuffled = (
            nulls.loc[nulls["data"] == one, ["regulators", "targets", "triplets"]] for one in (PERMUTED, SHUFFLED)
        )
        yield (
            f"With the miRNA samples permuted, {permuted.any(axis=1).sum()} of {len(permuted)} searches found "
            f"anything; with shuffled target lists, {shuffled.any(axis=1).sum()} of {len(shuffled)}."
        )


def _hypotheses(results: Results) -> Iterator[str]:
    if (table := results["findings/hypotheses"]) is not None:
        for source, rows in table.groupby("source", sort=False):
            tested, supported = (rows["result"] != NOT_TESTED).sum(), rows[rows["result"] == SUPPORTED]
            triplets = supported["lncrna"] + " / " + supported["mirna"] + " / " + supported["mrna"]
            names = f": {_first(triplets)}" if len(supported) else ""
            yield (
                f"Of the {count(len(rows), 'triplet')} of {source}, {tested or 'none'} could be tested, and the "
                f"tumours support {len(supported) or 'none'}{names}."
            )


def _modules(results: Results) -> Iterator[str]:
    table = results.modules.table("findings/modules")
    stable = f", {(table['stability'] >= STABLE).sum()} with a stability of {STABLE} or more" if len(table) else ""
    named = table.sort_values("term_p_adjusted").dropna(subset="term_p_adjusted")["name"].drop_duplicates()
    some = f", such as {_first(named)}" if len(named) else ""
    yield f"There {_are(len(table), 'module')}{stable}{some}."
    if (changes := results["findings/differential_expression"]) is not None:
        changed = changes["type"][changes["p_adjusted"] <= LEVEL]
        sizes = ", ".join(count(int((changed == name).sum()), name) for name in results.prepare.cohort.blocks)
        yield f"Between tumours and normal samples, these differ at an adjusted P of {LEVEL}: {sizes}."


def _survival(results: Results) -> Iterator[str]:
    if (tests := results["findings/survival"]) is None:
        return
    risk, signals = results.survival.table("findings/risk_test").iloc[0], tests[tests["signal"] == tests["signature"]]
    verdict = "predicts survival" if risk["permutation_p"] <= LEVEL else "does not predict survival better than chance"
    beyond = f"Beyond {tests['adjusted_for'].iloc[0]}, expression" if tests["adjusted_for"].iloc[0] else "Expression"
    names = signals["name"].where(signals["kind"] != "module", signals["signature"] + " (" + signals["name"] + ")")
    listed = f": {_first(names)}" if len(signals) else ""
    yield (
        f"{beyond} {verdict}: the out-of-fold concordance is {risk['concordance']:.2f}, where 0.5 is guessing "
        f"(permutation P {risk['permutation_p']:.2g}). Among {count(len(tests), 'test')} of single modules and "
        f"RNAs there {_are(len(signals), 'independent signal')}{listed}."
    )


def _validation(results: Results) -> Iterator[str]:
    if (table := results["findings/validation"]) is not None and table["p"].notna().any():
        kinds = table.dropna(subset="p").groupby("kind", sort=False)["replicates"]
        shares = [f"{(rows == 'yes').sum()} of {count(len(rows), str(kind))}" for kind, rows in kinds]
        yield f"In the second cohort these replicate: {', '.join(shares)}."
    if (risk := results["findings/validation_risk"]) is not None:
        yield f"There the frozen risk model has a concordance of {risk['concordance'][0]:.2f} (P {risk['p'][0]:.2g})."
