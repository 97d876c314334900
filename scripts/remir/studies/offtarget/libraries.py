"""The gene set libraries of Tables 3 to 9 and 11, and the terms that the paper prints from each."""

from typing import NamedTuple

SIGNIFICANT = 0.01
"""The paper's level, for its selection of genes and for every enrichment."""


class Library(NamedTuple):
    table: str
    title: str
    terms: tuple[str, ...]
    """Patterns for the paper's columns, in order. They match a term in lower case without spaces or punctuation."""


def _gtex(*samples: str) -> tuple[str, ...]:
    return tuple(f"gtex{sample}" for sample in samples)


LIBRARIES = {
    "transcription_factors": Library(
        "table3", "Transcription factors", ("^eklf21900194", "^myc19079543", "^nelfa", "^e2f1")
    ),
    "pathways": Library(
        "table4",
        "Pathways",
        tuple(
            f"hsa0{number}$"
            for number in ["3010", "5010", "5012", "0190", "5130", "5016", "4260", "4932", "4141", "5205"]
        ),
    ),
    "compounds_down": Library(
        "table5",
        "Down with compounds",
        (
            *("ljp005bt2024hgsk1059615333$", "ljp005hs578t24hldn19318910$", "ljp005mcf10a24hgsk105961510$"),
            *("ljp006bt2024hwye12513210$", "ljp006hs578t24hafatinib10$", "ljp006mcf10a24hpi10310$"),
            *("ljp007ht2924hpd0325901012$", "ljp009hepg224hchelerythrinechloride10$"),
        ),
    ),
    "compounds_up": Library(
        "table6",
        "Up with compounds",
        ("ljp005a37524hgdc0980037$", "ljp005hepg224hplx472010$", "ljp007mcf724hdinaciclib012$"),
    ),
    "tissues_up": Library(
        "table7",
        "Up in tissues",
        _gtex(
            *("qdt80011r10a", "qmr61426", "tse93026", "pvow0011r3a", "pvow2526"),
            *("xaj81326", "n7ms0011r3a", "ohpm2126", "pvow0011r5a", "pvow2626"),
        ),
    ),
    "tissues_down": Library(
        "table8", "Down in tissues", _gtex("q2ah0008", "o5yt0126", "p4pq0008", "r55d0008", "r55e0008", "ru720008")
    ),
    "pluripotency": Library(
        "table9",
        "Pluripotency",
        (
            *("chipmyc19079543", "mesch3k36me318692474", "chipdmap120946988", "chipmyc18555785", "chiptip6020946988"),
            *("chipklf418358816", "chipklf419030024", "suz1217339329up", "zfp28121915945down", "chipzfx18555785"),
        ),
    ),
    # The paper names these by their articles' titles; they are the terms of the sizes that it prints.
    "signatures": Library(
        "table11",
        "Gene signatures",
        ("16872506supptable1$", "16081686supptable4$", "16207381table1sa$", "19643001additionalfile2$"),
    ),
}
