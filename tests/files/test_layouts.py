"""Each program's layout gives the clean matrix, with a note on the rule that was applied."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from remir.errors import InputError
from remir.formats.grid import save_matrix
from remir.samples.files import Wanted, read_samples
from remir.samples.matrix import read_measured, read_together
from tests.files import builders
from tests.files.builders import BARCODES, GENES, MIRNAS, RPM, SAMPLES, interleaved, named, sheet, text

FLAGS = pd.DataFrame(np.where(MIRNAS % 7 == 0, "Y", "N"), MIRNAS.index, MIRNAS.columns)
STATISTICS = text(pd.DataFrame(10**6, ["total_reads", "too_short_reads", "miRNA_Reads"], SAMPLES), "read set")


def mirdeep2():
    table = pd.concat([MIRNAS, named(RPM, "{}(norm)")], axis=1)
    table = pd.concat([table.iloc[[0]].clip(upper=table.iloc[0] - 1, axis=1), table])
    described = {"read_count": 99, "precursor": [f"hsa-mir-{row}" for row in range(len(table))], "total": 99}
    return text(pd.concat([pd.DataFrame(described, table.index), table], axis=1), "#miRNA")


def qiaseq():
    header, *rows = text(pd.concat([named(MIRNAS, "{}-UMIs"), named(3 * MIRNAS, "{}-READs")], axis=1), "miRNA").split(
        "\n"
    )
    counts = "\n".join([header, *rows[:50], header.replace("miRNA", "piRNA"), *rows[50:]])
    return builders.workbook(summary=STATISTICS, miRNA_piRNA=counts, tRNA=text(GENES))


def firehose(*frames, measures):
    header, rows = text(interleaved(*frames), "Hybridization REF").split("\n", 1)
    return "\n".join([header, "\t".join(["miRNA_ID", *measures * len(SAMPLES)]), rows])


def nanostring(order, pattern="{}"):
    controls = pd.DataFrame(5000, ["POS_A(128)", "NEG_A(0)", "LIG_POS_A", "ACTB", "ath-miR159a|0"], SAMPLES)
    table = named(pd.concat([MIRNAS.rename(index="{}|0.04".format), controls]), pattern).reset_index(names="Name")
    classes = ["Endogenous1"] * len(MIRNAS) + ["Positive", "Negative", "Ligation", "Housekeeping", "SpikeIn"]
    table = table.assign(**{"Code Class": classes, "Accession": "nmiR" + table.index.astype(str)})
    return table[[*order, *table.columns[1:-2]]].to_csv(index=False)


def with_lane_attributes(table):
    header, rows = table.split("\n", 1)
    *leading, files = header.split(",", 3)
    return f"File name,,,{files}\nFOV Count,,{',280' * 12}\n\nReporter Counts\n{','.join(leading)}\n{rows}"


def with_second_row(table, row):
    return table.replace("\n", f"\n{row}\n", 1)


LAYOUTS = {
    "miRDeep2": (mirdeep2(), "not summed"),
    "featureCounts": (text(named(MIRNAS, "/data/run_1/{}.sorted.bam")), "inside longer"),
    "STAR's names": (text(named(MIRNAS, "star/{0}/{0}Aligned.sortedByCoord.out.bam")), "inside longer"),
    "a folder for each sample": (text(named(MIRNAS, "star\\{}\\Aligned.out.bam")), "inside longer"),
    "mirtop": (text(named(MIRNAS, "{}_seqcluster"), "miRNA"), "inside longer"),
    "bcl2fastq's numbers": (text(MIRNAS.rename(columns=lambda name: f"{name}_S{int(name[3:]) + 5}_L001")), "inside"),
    "smrnaseq": (
        text(named(MIRNAS, "{}.mature").rename(index="{}_MIMAT9900001_Homo_sapiens_miR".format).T, "", ","),
        "transposed",
    ),
    "samples in rows beside their facts": (text(MIRNAS.T.assign(status="case", sex=1), "sample"), "facts about"),
    "Firehose": (
        firehose(MIRNAS, RPM, FLAGS, measures=["read_count", "reads_per_million_miRNA_mapped", "cross-mapped"]),
        "'read_count' were used",
    ),
    "Firehose, one measure": (firehose(MIRNAS, measures=["normalized_count"]), "second header"),
    "Firehose's mature names": (text(MIRNAS.rename(index="{}|MIMAT9900001".format)), "cut to one"),
    "TCGAbiolinks": (
        text(
            interleaved(
                named(MIRNAS, "read_count_{}"),
                named(RPM, "reads_per_million_miRNA_mapped_{}"),
                named(FLAGS, "cross-mapped_{}"),
            )
        ),
        "'read_count' were used",
    ),
    "counts beside TPM": (text(interleaved(named(RPM, "{}_TPM"), named(MIRNAS, "{}_count"))), "'count' were used"),
    "Illumina": (text(interleaved(MIRNAS, named(RPM / 1e6, "Detection Pval"))), "'Detection Pval' are not samples"),
    "Illumina through R": (
        text(interleaved(MIRNAS, (RPM / 1e6).rename(columns=lambda name: f"Detection.Pval.{int(name[3:])}"))),
        "are not samples",
    ),
    "GenomeStudio": (
        "[Header]\nGSGX Version\t1.9.0\n[Sample Probe Profile]\n"
        + text(
            interleaved(named(MIRNAS, "{}.AVG_Signal"), named(RPM, "{}.Detection Pval"), named(RPM, "{}.BEAD_STDERR"))
        ),
        "'AVG_Signal' were used",
    ),
    "NanoString": (nanostring(["Name", "Code Class"]), "5 control probes"),
    "nSolver": (nanostring(["Code Class", "Name", "Accession"], "20240101_cartridge_{}_01.RCC"), "5 control probes"),
    "nSolver's raw export": (
        with_lane_attributes(nanostring(["Code Class", "Name", "Accession"], "{}.RCC")),
        "'File name'",
    ),
    "GCT": (
        "#1.2\n60\t12\n"
        + text(pd.concat([pd.Series("a miRNA", MIRNAS.index, name="Description"), named(MIRNAS, "{}.CEL")], axis=1)),
        "inside",
    ),
    "spike-ins": (text(pd.concat([MIRNAS, MIRNAS[:2].set_axis(["ERCC-00002", "UniSp6"])])), "2 control probes"),
    "Affymetrix": (text(MIRNAS.rename(index="{}_st".format)), "cut to one"),
    "a row of groups": (with_second_row(text(MIRNAS), "group" + "\tcase\tcontrol" * 6), "1 row of facts"),
    "Xena": (text(np.log2(MIRNAS + 1).round(4), "sample"), "logarithm was undone"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_gives_the_clean_matrix_and_says_so(read, layout):
    content, note = LAYOUTS[layout]
    measured = read(content)
    pd.testing.assert_frame_equal(measured.values, MIRNAS)
    assert measured.scale == "counts"
    assert note in " ".join(measured.notes)
    assert "found only" not in " ".join(measured.notes)
    assert list(measured.sheet["sample"]) == SAMPLES


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_sheet_of_files_reads_a_layout_alike(saved, layout):
    path = saved(LAYOUTS[layout][0])
    for samples in (SAMPLES[2:8], SAMPLES[3:4]):
        if len(samples) == 1 and layout.startswith(("smrnaseq", "samples in rows")):
            continue
        (part,) = read_samples(path, [Wanted(name.upper(), name, "") for name in samples], path)
        expected = np.log2(MIRNAS + 1).round(4) if layout == "Xena" else MIRNAS
        pd.testing.assert_frame_equal(part.values[~part.is_control], expected[samples].rename(columns=str.upper))


def test_a_matrixs_total_is_not_taken_for_a_sample_that_it_lacks(saved):
    with pytest.raises(InputError, match="has no column 'lib99'"):
        read_samples(saved(mirdeep2()), [Wanted("lib99", "lib99", "")], saved("", "sheet.txt"))


def test_a_matrix_that_was_saved_again_is_read_again(saved):
    wanted = [Wanted(name, name, "") for name in SAMPLES]
    for matrix in (MIRNAS, RPM):
        path = saved(text(matrix))
        pd.testing.assert_frame_equal(read_samples(path, wanted, path)[0].values, matrix)


def test_a_clean_matrix_needs_no_note(read):
    assert read(text(MIRNAS)).notes == []


def test_a_sheet_may_name_another_measure_outright(read):
    content = text(interleaved(named(MIRNAS, "{}-UMIs"), named(3 * MIRNAS, "{}-READs")))
    assert (read(content, sheet([f"{name}-READs" for name in SAMPLES])).values.to_numpy() == 3 * MIRNAS).all(axis=None)


def test_normal_tissue_is_no_normalised_measure(read):
    names = [f"P{number}{ending}" for number in range(6) for ending in ("", "_norm")]
    assert list(read(text(MIRNAS.set_axis(names, axis=1)), sheet(names)).values.columns) == names


def test_the_sheet_of_a_workbook_that_has_the_features(read):
    measured = read(qiaseq(), name="summary.xlsx")
    pd.testing.assert_frame_equal(measured.values, MIRNAS)
    assert "'miRNA_piRNA'" in measured.notes[0]
    with pytest.raises(InputError, match=r"None of its sheets \('summary', 'miRNA_piRNA', 'tRNA'\)"):
        read(qiaseq(), sheet(["a", "b"]), "summary.xlsx")


@pytest.mark.parametrize("order", [1, -1])
def test_one_workbook_as_both_matrix_and_sheet(saved, order):
    pages = [("read me", "Simulated"), ("samples", sheet(age=range(40, 52))), ("counts", text(GENES))]
    path = saved(builders.workbook(**dict(pages[::order])), "study.xlsx")
    measured = read_measured(path, path)
    pd.testing.assert_frame_equal(measured.values, GENES)
    assert list(measured.sheet.columns) == ["sample", "status", "age"]


def test_a_series_matrix_is_a_matrix_and_a_sheet(saved):
    accessions = [f"GSM99{number:02}" for number in range(12)]
    path = saved(builders.series_matrix(RPM.set_axis(accessions, axis=1), stage=["I; early", "II"] * 6, age=range(12)))
    measured = read_measured(path, path)
    assert (measured.values.to_numpy() == RPM).all(axis=None)
    assert measured.sheet[["sample", "stage", "age"]].iloc[0].tolist() == ["GSM9900", "I; early", "0"]
    by_title = read_measured(path, saved(sheet(["liver GSM9903", "liver GSM9901"]), "titles.txt"))
    assert by_title.values.iloc[0].tolist() == RPM.iloc[0, [3, 1]].tolist()


@pytest.mark.parametrize("name", builders.ONE_SAMPLE)
def test_one_samples_file_gives_its_counts(saved, name):
    path = saved(builders.ONE_SAMPLE[name](GENES["lib01"]), name)
    pd.testing.assert_frame_equal(read_samples(path, [Wanted("lib01", "lib01", "")], path)[0].values, GENES[["lib01"]])


@pytest.mark.parametrize("name", builders.ONE_SAMPLE)
def test_an_archive_with_a_file_for_each_sample(read, name):
    files = {f"out/{sample}/{name}": builders.ONE_SAMPLE[name](GENES[sample]) for sample in SAMPLES}
    files["out/lib03/" + name] = builders.ONE_SAMPLE[name](GENES["lib03"][::-1])
    files |= {"MANIFEST.txt": "id\tfilename\n", "out/lib01/aux_info/ambig_info.tsv": "1\t2\n"}
    pd.testing.assert_frame_equal(read(builders.tar(files), name="all.tar.gz").values, GENES)


@pytest.mark.parametrize("short", ["lib01", "lib07"])
def test_a_feature_that_one_file_lacks_is_missing_there_whichever_comes_first(read, short):
    files = {f"{name}.tsv": builders.gdc_star(GENES[name][2 if name == short else 0 :]) for name in SAMPLES}
    measured, expected = read(builders.tar(files), name="all.tar.gz"), GENES.copy()
    expected.loc[["GENE0", "GENE1"], short] = np.nan
    pd.testing.assert_frame_equal(measured.values.loc[GENES.index], expected)
    assert list(measured.symbols) == list(measured.values.index)


@pytest.mark.parametrize("short", ["lib01", "lib07"])
def test_a_file_that_was_cut_short_is_named_wherever_it_comes(read, short):
    files = {f"{name}.tsv": builders.gdc_star(GENES[name][: 5 if name == short else None]) for name in SAMPLES}
    with pytest.raises(InputError, match=rf"{short}\.tsv lists only"):
        read(builders.tar(files), name="all.tar.gz")


def test_a_zip_of_rsem_files_gives_the_genes(read):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for sample in SAMPLES:
            archive.writestr(f"{sample}.genes.results", builders.rsem(GENES[sample]))
            archive.writestr(f"{sample}.isoforms.results", builders.rsem(MIRNAS[sample]))
    pd.testing.assert_frame_equal(read(content.getvalue(), name="all.zip").values, GENES)


def test_the_gdc_portals_downloads_with_its_sample_sheet(saved):
    rows, paths = [], []
    for kind, (matrix, write) in enumerate([(GENES, builders.gdc_star), (MIRNAS, builders.htseq)]):
        ids = [f"{number:08x}-{kind:04}-4aaa-8bbb-0123456789ab" for number in range(12)]
        rows += [(one, f"f{one[::-1]}.tsv", name[:12], name[:16]) for one, name in zip(ids, BARCODES, strict=True)]
        files = {f"{one}/f{one[::-1]}.tsv": write(matrix[sample]) for one, sample in zip(ids, SAMPLES, strict=True)}
        paths.append(saved(builders.tar(files), f"gdc_download_{kind}.tar.gz"))
    listed = pd.DataFrame(rows[::-1], columns=["File ID", "File Name", "Case ID", "Sample ID"])
    genes, mirnas = read_together(paths, saved(listed.to_csv(sep="\t", index=False)))
    samples = [name[:16] for name in BARCODES]
    pd.testing.assert_frame_equal(genes.values[samples], GENES.set_axis(samples, axis=1))
    pd.testing.assert_frame_equal(mirnas.values[samples], MIRNAS.set_axis(samples, axis=1))
    assert not [note for note in genes.notes + mirnas.notes if "Left out" in note]


def test_a_saved_dataframe_is_read_as_its_text_is(read, tmp_path):
    frame = pd.concat([RPM.mask(MIRNAS == 100), RPM[:1].set_axis(["Total"])])
    from_text = read(text(frame))
    save_matrix(frame, tmp_path / "frame.npz")
    pd.testing.assert_frame_equal(
        read_measured(tmp_path / "frame.npz", tmp_path / "sheet.txt").values, from_text.values
    )


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("<Header>\nFileVersion,1.7\n</Header>\n", "lane1.txt", "NanoString RCC file.*nSolver"),
        ("^DATABASE = Geo\n^DATASET = GDS1\n", "a.soft", r"GEO DataSet \(GDS\).*series matrix"),
        ("##fileformat=VCFv4.2\n", "a.txt", "VCF file.*--recode A"),
        (b"\x6c\x1b\x01\0\0", "a.bed", "PLINK's own"),
        (b"\x40\0\0\0", "a.CEL", "Affymetrix CEL"),
        ("@read1\nACGT\n+\nIIII\n", "a.txt", "raw reads"),
        (MIRNAS.T.stack().rename_axis(["sample", "mirna"]).to_csv(), "a.csv", "long table.*Pivot"),
        (text(MIRNAS)[:-20], "a.txt", "line 61: the file ends inside a row"),
        (builders.tar({"a.txt": text(GENES["lib01"]), "b.txt": text(MIRNAS["lib01"])}), "a.tgz", "different features"),
        (builders.tar({"a.txt": text(GENES), "b.txt": text(GENES)}), "a.tgz", "a.tgz/a.txt has several columns"),
        (builders.tar({"a.txt": "id,count\nx,1\n", "b.txt": "id,TPM\nx,2\n"}), "a.tgz", "'count', but.*has 'TPM'"),
        (builders.tar({"a.CEL": "x", "b.CEL": "x"}), "a.tgz", "holds no table"),
        (b"PK", "a.npz", "not a matrix that remir saved"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_a_form_that_is_not_read_is_named(read, content, name, message):
    with pytest.raises(InputError, match=message):
        read(content, name=name)
