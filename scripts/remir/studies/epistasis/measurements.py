"""Our value for each number that the paper prints."""

import pandas as pd

from remir.report.claims import Measurement
from remir.studies.epistasis.records import Annotation, Cohort, References

NAMED_MAINS = {"hsa-let-7c", "hsa-mir-31", "hsa-mir-1249"}
NAMED_PAIR = ("hsa-mir-497", "hsa-mir-7-2")
NAMED_SHARED = {"APC", "KRAS", "KLF4"}
NAMED_TARGETS = {"hsa-mir-1249": "TP53", "hsa-mir-363": "PIK3CA"}
THEMES = ("cell proliferation", "cell death", "cell division", "protein binding", "regulatory region.* DNA binding")
OTHER_RELEASES = "the paper does not say which releases of the databases it used"


def measure(cohort: Cohort, effects: pd.DataFrame, known: References, annotation: Annotation) -> list[Measurement]:
    is_pair = effects["feature_2"] != ""
    mains = set(effects["feature_1"][~is_pair])
    has_pair = (effects["feature_1"].isin(NAMED_PAIR) & effects["feature_2"].isin(NAMED_PAIR)).any()
    direct = [
        Measurement("samples", len(cohort.samples)),
        Measurement("mirnas", len(cohort.features)),
        Measurement("main_effects", int((~is_pair).sum())),
        Measurement("pairs", int(is_pair.sum())),
        Measurement("named_main_effects", len(mains & NAMED_MAINS)),
        Measurement("named_pair", "yes" if has_pair else "no"),
    ]

    def from_databases(claim: str, value: int | None, part: str) -> Measurement:
        reason = annotation.not_run[part] if value is None else OTHER_RELEASES
        return Measurement(claim, value, reason, comparable=False)

    values: dict[str, int] = {}
    if annotation.reported is not None:
        values["reported_main_effects"] = len(annotation.reported)
    if annotation.shared is not None and known.targets is not None:
        of = {mirna: known.targets.get(mirna, set()) for mirna in (*NAMED_PAIR, *NAMED_TARGETS)}
        values["pairs_sharing_targets"] = int((annotation.shared["shared_targets"] > 1).sum())
        values["named_shared_targets"] = len(NAMED_SHARED.intersection(*(of[mirna] for mirna in NAMED_PAIR)))
        values["named_targets"] = sum(gene in of[mirna] for mirna, gene in NAMED_TARGETS.items())
    if annotation.disease_targets is not None and known.disease_genes is not None:
        counts = annotation.disease_targets.set_index("gene")["mirna_count"]
        values |= {"disease_genes": len(known.disease_genes), "disease_targets": len(counts)}
        values |= {"nras_mirnas": int(counts.get("NRAS", 0)), "apc_mirnas": int(counts.get("APC", 0))}
    if annotation.enrichment is not None:
        terms = annotation.enrichment["term"][annotation.enrichment["p_adjusted"] <= 0.05].astype(str)
        values["enriched_themes"] = sum(bool(terms.str.contains(theme, case=False).any()) for theme in THEMES)
    parts = {
        "Table 2": ["reported_main_effects"],
        "Figure 3's shared targets": ["pairs_sharing_targets", "named_shared_targets", "named_targets"],
        "Table 3": ["disease_genes", "disease_targets", "nras_mirnas", "apc_mirnas"],
        "Figure 4": ["enriched_themes"],
    }
    return direct + [from_databases(claim, values.get(claim), part) for part in parts for claim in parts[part]]
