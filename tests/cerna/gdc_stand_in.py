"""GDC's API on the loopback server: /status, paged /files and /cases, and /data in GDC's file formats."""

import hashlib
import io
import tarfile
import uuid

import numpy as np
import pandas as pd

from remir.sources.gdc import API

RELEASE = "Data Release 45.0 - December 04, 2025"
STAR = ("Gene Expression Quantification", "STAR - Counts", "rna_seq.augmented_star_gene_counts.tsv")
MIRNA = ("miRNA Expression Quantification", "BCGSC miRNA Profiling", "mirbase21.mirnas.quantification.txt")
STAR_HEAD = (
    "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\tunstranded\tstranded_first\tstranded_second\t"
    "tpm_unstranded\tfpkm_unstranded\tfpkm_uq_unstranded\n"
) + "".join(
    f"N_{kind}\t\t\t9000\t9000\t9000\t\t\t\n" for kind in ("unmapped", "multimapping", "noFeature", "ambiguous")
)


class GdcStandIn:
    """`config` holds the settings that send a run here. `largest_page` stands for a server that caps `size`."""

    def __init__(self, server, largest_page=100):
        self.server, self.largest_page, self.release = server, largest_page, RELEASE
        self.files, self.cases, self.content = [], [], {}
        self.config = {"base_urls": {API: f"{server.url}/gdc"}, "network": {"backoff": 0}}
        server.routes |= {
            "/gdc/status": lambda request: {"data_release": self.release, "status": "OK"},
            "/gdc/files": lambda request: self._page(self.files, request),
            "/gdc/cases": lambda request: self._page(self.cases, request),
            "/gdc/data": self._archive,
            "/gdc/data/*": lambda request: self.content.get(request.path.rpartition("/")[2], 404),
        }

    def add_genes(self, project, counts, annotation):
        """`counts` is genes x aliquots; `annotation` has gene_name and gene_type by gene id."""
        described = annotation.loc[counts.index]
        starts = (described.index + "\t" + described["gene_name"] + "\t" + described["gene_type"]).tolist()
        copy_on_y = "ENSG00000002586.20_PAR_Y\tCD99\tprotein_coding\t0\t0\t0\t0.0\t0.0\t0.0\n"
        for aliquot, column in counts.items():
            rows = (f"{start}\t{n}\t1\t2\t0.5\t0.5\t0.5\n" for start, n in zip(starts, column.tolist(), strict=True))
            self._add(project, aliquot, STAR, STAR_HEAD + "".join(rows) + copy_on_y)

    def add_mirnas(self, project, counts):
        head = "miRNA_ID\tread_count\treads_per_million_miRNA_mapped\tcross-mapped\n"
        for aliquot, column in counts.items():
            million = column.sum() / 1e6
            self._add(
                project, aliquot, MIRNA, head + "".join(f"{m}\t{n}\t{n / million:.6f}\tN\n" for m, n in column.items())
            )

    def add_case(self, project, patient, **records):
        """`records` are `demographic`, `diagnoses` and `follow_ups`, as the API nests them."""
        case = _uuid(patient)
        self.cases.append(
            {"id": case, "case_id": case, "submitter_id": patient, "project": {"project_id": project}} | records
        )

    def requested_files(self):
        """The id of every file that was asked for, with repeats."""
        asked = [request for request in self.server.requests if request.path.startswith("/gdc/data")]
        return [one for request in asked for one in (request.json or {"ids": [request.path.rpartition("/")[2]]})["ids"]]

    def _add(self, project, aliquot, kind, text):
        file, content = _uuid(f"{aliquot} {kind} {len(self.files)}"), text.encode()
        self.content[file] = content
        sample = {"portions": [{"analytes": [{"aliquots": [{"submitter_id": aliquot}]}]}]}
        self.files.append(
            {"id": file, "file_id": file, "file_name": f"{_uuid(file)}.{kind[2]}", "access": "open"}
            | {"data_type": kind[0], "analysis": {"workflow_type": kind[1]}}
            | {"md5sum": hashlib.md5(content).hexdigest(), "file_size": len(content)}
            | {"cases": [{"project": {"project_id": project}, "samples": [sample]}]}
        )

    def _page(self, records, request):
        query = request.json
        terms = [term["content"] for term in query["filters"]["content"]]
        hits = [
            one for one in records if all(set(_values(one, t["field"].split("."))) & set(t["value"]) for t in terms)
        ]
        hits.sort(key=lambda hit: hit[query["sort"].removesuffix(":asc")])
        start, size = int(query.get("from", 0)), min(int(query.get("size", 10)), self.largest_page)
        wanted = [field.split(".") for field in f"id,{query['fields']},{query.get('expand', '')}".split(",")]
        page = [_select(hit, wanted) for hit in hits[start : start + size]]
        pagination = {"count": len(page), "total": len(hits), "size": size, "from": start}
        return {"data": {"hits": page, "pagination": pagination}, "warnings": {}}

    def _archive(self, request):
        ids = request.json["ids"]
        if not set(ids) <= set(self.content):
            return 404
        if len(ids) == 1:
            return self.content[ids[0]]
        members = {f"{one['id']}/{one['file_name']}": self.content[one["id"]] for one in self.files if one["id"] in ids}
        return archive({"MANIFEST.txt": b"id\tfilename\tmd5\tsize\tstate\n"} | members)


def archive(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def serve_real_cohort(gdc, data):
    """TCGA-LIHC from the real counts and the portal's clinical export."""
    folder, project = data / "cerna", "TCGA-LIHC"

    def read(path, **options):
        return pd.read_csv(folder / path, sep="\t", **options)

    annotation = read("annotation/gencode.gene.info.v22.tsv.gz", index_col=0)
    gdc.add_genes(project, read("lihc/gene_counts.tsv.gz", index_col=0), annotation)
    gdc.add_mirnas(project, read("lihc/mirna_counts.tsv.gz", index_col=0))
    export = read("lihc/clinical.tsv", na_values="'--", low_memory=False).dropna(axis="columns", how="all")
    for patient, rows in export.drop_duplicates("diagnoses.diagnosis_id").groupby("cases.submitter_id"):
        records = rows.astype(object).replace({np.nan: None}).to_dict("records")
        diagnoses = [_under("diagnoses.", record) for record in records]
        gdc.add_case(project, patient, demographic=_under("demographic.", records[0]), diagnoses=diagnoses)


def _under(prefix, record):
    return {key.removeprefix(prefix): value for key, value in record.items() if key.startswith(prefix)}


def _uuid(text):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, text))


def _values(record, path):
    if isinstance(record, list):
        return [value for one in record for value in _values(one, path)]
    return [record] if not path else _values(record[path[0]], path[1:]) if path[0] in record else []


def _select(record, paths):
    """Only the fields that were asked for, as GDC answers."""
    if [] in paths:
        return record
    if isinstance(record, list):
        return [_select(one, paths) for one in record]
    below = {key: [path[1:] for path in paths if path[0] == key] for key in record}
    return {key: _select(record[key], rest) for key, rest in below.items() if rest}
