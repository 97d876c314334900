"""The four papers, as the report names them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Paper:
    topic: str
    authors: str
    journal: str
    question: str


PAPERS = {
    "epistasis": Paper(
        "Epistasis",
        "Wen et al. 2017",
        "BMC Genomics 18(Suppl 7):756",
        "Which miRNAs, alone or in pairs, go with a phenotype?",
    ),
    "offtarget": Paper(
        "Off-target effects",
        "Taguchi 2018",
        "Cells 7:54, doi:10.3390/cells7060054",
        "Which genes respond to transfection, whatever the miRNA?",
    ),
    "association": Paper(
        "Disease associations",
        "Pasquier and Gardès 2016",
        "Sci Rep 6:27036, doi:10.1038/srep27036",
        "Which miRNAs are likely to be linked to a disease next?",
    ),
    "cerna": Paper(
        "ceRNA networks",
        "Shi et al. 2023",
        "IEEE J Transl Eng Health Med, doi:10.1109/JTEHM.2023.3283519",
        "Which lncRNAs and mRNAs compete for a miRNA in tumours?",
    ),
}
