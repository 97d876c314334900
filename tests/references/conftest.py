"""A miniature miRBase with made-up sequences and accessions, written in each of miRBase's formats."""

import pytest

from remir.identifiers.mirna import MirnaNames

TAIL = "ACGUACGUACGUAC"
# accession: (current name, former names, seed)
MATURES = {
    "MIMAT01": ("hsa-miR-16-5p", ["hsa-miR-16"], "AAAAAAC"),
    "MIMAT02": ("hsa-miR-16-1-3p", ["hsa-miR-16-1*"], "AAAAACC"),
    "MIMAT03": ("hsa-miR-16-2-3p", [], "AAAACCC"),
    "MIMAT04": ("hsa-miR-21-5p", ["hsa-miR-21"], "AAACCCC"),
    "MIMAT05": ("hsa-miR-21-3p", ["hsa-miR-21*"], "AACCCCC"),
    "MIMAT06": ("hsa-miR-203a-3p", ["hsa-miR-203"], "ACCCCCC"),
    "MIMAT07": ("hsa-let-7a-5p", ["hsa-let-7a"], "GGGGGGU"),
    "MIMAT08": ("hsa-let-7a-3p", [], "GGGGGUU"),
    "MIMAT09": ("hsa-miR-15a-5p", ["hsa-miR-15a"], "AAAAAAC"),
    "MIMAT10": ("hsa-miR-195-5p", ["hsa-miR-195"], "AAAAAAC"),
}
# accession: (current name, former names, products)
PRECURSORS = {
    "MI01": ("hsa-mir-16-1", ["hsa-mir-16"], ["MIMAT01", "MIMAT02"]),
    "MI02": ("hsa-mir-16-2", [], ["MIMAT01", "MIMAT03"]),
    "MI03": ("hsa-mir-21", [], ["MIMAT04", "MIMAT05"]),
    "MI04": ("hsa-mir-203a", ["hsa-mir-203"], ["MIMAT06"]),
    "MI05": ("hsa-let-7a-1", [], ["MIMAT07", "MIMAT08"]),
    "MI06": ("hsa-mir-15a", [], ["MIMAT09"]),
    "MI07": ("hsa-mir-195", [], ["MIMAT10"]),
}


def hairpin(products):
    return "".join(f"U{MATURES[product][2]}{TAIL}" for product in products)


def record(accession, name, products):
    lines = [f"ID   {name}      standard; RNA; HSA; 44 BP.", "XX", f"AC   {accession};", "XX"]
    lines += ["RN   [1]", "RX   PUBMED; 111.", "RN   [2]", "RX   PUBMED; 222.", "CC   see http://example.org <here>"]
    for place, product in enumerate(products):
        lines += [f"FT   miRNA           {22 * place + 1}..{22 * place + 22}"]
        lines += [f'FT                   /accession="{product}"']
        lines += [f'FT                   /product="{MATURES[product][0]}"']
    bases = hairpin(products).lower()
    lines += ["SQ   Sequence 44 BP; 1 A; 1 C; 1 G; 0 T; 1 other;", f"     {bases[:10]} {bases[10:20]}    20"]
    return "\n".join([*lines, f"     {bases[20:]}    44", "//\n"])


@pytest.fixture(scope="session")
def mirbase(tmp_path_factory):
    """The folder of the miniature's files."""
    dat, fasta = record("MI90", "mmu-mir-21", ["MIMAT04"]), ">mmu-mir-21 MI90 Mus musculus\nACGU\n"
    gff, aliases = "##gff-version 3\n", "MI90\tmmu-mir-21;\nMI91\thsa-mir-720;\n"
    for accession, (name, _, products) in PRECURSORS.items():
        dat += record(accession, name, products)
        fasta += f">{name} {accession} Homo sapiens stem-loop\n{hairpin(products)[:9]}\n{hairpin(products)[9:]}\n"
        gff += f"chr1\t.\tmiRNA_primary_transcript\t101\t144\t.\t-\t.\tID={accession};Alias={accession};Name={name}\n"
        for product in products:
            notes = f"ID={product}_1;Alias={product};Name={MATURES[product][0]};Derives_from={accession}"
            gff += f"chr1\t.\tmiRNA\t101\t122\t.\t-\t.\t{notes}\n"
    for accession, (name, former, _) in (PRECURSORS | MATURES).items():
        aliases += f"{accession}\t{';'.join([*former, name])};\n"
    families = "AC   MIPF01\nID   mir-15\nMI   MI01  hsa-mir-16-1\nMI   MI90  mmu-mir-21\nMI   MI06  hsa-mir-15a\n//\n"
    families += "AC   MIPF02\nID   let-7\nMI   MI05  hsa-let-7a-1\n//\n"
    folder = tmp_path_factory.mktemp("mirbase")
    files = {"miRNA.dat": dat, "hairpin.fa": fasta, "hsa.gff3": gff + "\n\n", "aliases.txt": aliases}
    for name, text in (files | {"miFam.dat": families}).items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="session")
def names(mirbase):
    return MirnaNames.load([mirbase / "miRNA.dat", mirbase / "aliases.txt"])


@pytest.fixture(scope="session")
def real_names(data):
    return MirnaNames.load(
        data / "association" / name for name in ("mirbase22_miRNA.dat.gz", "mirbase21_aliases.txt.gz")
    )


@pytest.fixture
def write(tmp_path):
    """Writes lines to a file, with ` | ` standing for a tab."""

    def write_lines(name, *lines, encoding="utf-8"):
        path = tmp_path / name
        path.write_text("".join(line.replace(" | ", "\t") + "\n" for line in lines), encoding=encoding)
        return path

    return write_lines
