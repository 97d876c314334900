"""Writes simulated values in GEO's formats."""

import gzip
import io
import tarfile

import pandas as pd

# Genuine Feature Extraction files have about 110 columns, of which the signals are the 23rd and 24th.
_BEFORE_SIGNALS, _AFTER_SIGNALS = 14, 87


def packed(text):
    return gzip.compress(text.encode(), compresslevel=1, mtime=0)


def tar(members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, body in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(body)
            archive.addfile(info, io.BytesIO(body))
    return content.getvalue()


def table_text(table):
    return table.to_csv(sep="\t", index=False, lineterminator="\n", na_rep="null")


def series_matrix(values, platform, fields=None):
    """`values` is probes x accessions, and `fields` adds `!Sample_` rows."""
    count = values.shape[1]
    rows = {"title": values.columns, "geo_accession": values.columns, "platform_id": [platform] * count}
    rows |= {"organism_ch1": ["Homo sapiens"] * count, "taxid_ch1": ["9606"] * count} | (fields or {})
    head = "".join(f"!Sample_{name}" + "".join(f'\t"{cell}"' for cell in cells) + "\n" for name, cells in rows.items())
    table = values.rename_axis("ID_REF").to_csv(sep="\t", quoting=2, lineterminator="\n").replace('""', "null")
    return f'!Series_title\t"Simulated"\n\n{head}!series_matrix_table_begin\n{table}!series_matrix_table_end\n'


def soft_record(kind, accession, table):
    notes = "".join(f"#{column} = \n" for column in table.columns)
    head = f"^{kind.upper()} = {accession}\n!{kind.title()}_title = Simulated\n{notes}"
    return f"{head}!{kind}_table_begin\n{table_text(table)}!{kind}_table_end\n"


def annot(probes, symbols):
    table = pd.DataFrame({"ID": probes, "Gene title": "simulated", "Gene symbol": symbols})
    return f"^Annotation\n!Annotation_date = 2020\n!platform_table_begin\n{table_text(table)}!platform_table_end\n"


def agilent(probes, symbols, control_types, green, red):
    before, after = "\t12.3456" * _BEFORE_SIGNALS, "\t1.2345" * _AFTER_SIGNALS
    names = ["FEATURES", "FeatureNum", "Row", "Col", "ControlType", "ProbeName", "GeneName", "Description"]
    names += [f"Before{n}" for n in range(_BEFORE_SIGNALS)] + ["gProcessedSignal", "rProcessedSignal"]
    names += [f"After{n}" for n in range(_AFTER_SIGNALS)]
    head = "TYPE\ttext\nFEPARAMS\tProtocol_Name\nDATA\tSimulated\n*\nTYPE\tinteger\n" + "\t".join(names) + "\n"
    spots = zip(probes, symbols, control_types, green.tolist(), red.tolist(), strict=True)
    return head + "".join(
        f"DATA\t{n}\t1\t{n}\t{kind}\t{probe}\t{symbol}\t\"an open quote, 5' end{before}\t{g:e}\t{r:e}{after}\n"
        for n, (probe, symbol, kind, g, r) in enumerate(spots, 1)
    )
