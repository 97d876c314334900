# Finds the package, checks the config, and defines what every rule file uses.
import re
import shutil
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace

from snakemake import __version__ as snakemake_version


def find_root(rules_folder):
    """The folder that holds workflow/ and config/. A module from github() is unpacked whole, for its package."""
    if rules_folder.is_local:
        return Path(str(rules_folder)).resolve().parent.parent
    repository = rules_folder.hosted_repo.repo
    root = Path(".snakemake", "remir", repository.commit(rules_folder.ref).hexsha).resolve()
    if not root.exists():
        root.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=root.parent) as scratch:
            archive, unpacked = Path(scratch, "source.zip"), Path(scratch, "source")
            repository.git.archive(root.name, output=archive)
            shutil.unpack_archive(archive, unpacked)
            unpacked.rename(root)
    return root


ROOT = find_root(workflow.current_basedir)
if (ROOT / "scripts" / "remir").is_dir():
    sys.path.insert(0, str(ROOT / "scripts"))

from remir.errors import InputError
from remir.workflow.code import PACKAGE, call, package_digest
from remir.workflow.resources import memory, minutes
from remir.workflow.schema import require_unique_keys
from remir.workflow.settings import STUDIES, Settings

try:
    for file in workflow.configfiles:
        require_unique_keys(Path(file))
    settings = Settings(config, ROOT, is_module=len(workflow.modifier_stack) > 1)
except InputError as error:
    sys.exit(f"Error: {error}")
if workflow.is_main_process:
    settings.remove_broken_links()
config.update(settings.config, package_folder=str(PACKAGE.parent))


pathvars:
    results=settings.results,
    logs=f"{settings.results}/logs",


JOB = "../scripts/job.py"
ENVIRONMENT = "../../envs/remir.yaml"
# For each study, the patterns over {analysis} of all that it makes.
TARGETS = {}
# For a study whose sample sheet names further files, the input function that gives them.
LATER_INPUTS = {}
# Priorities. A bad file should stop the run before the large downloads, and a bad reference before the long jobs.
USERS_FILES, NEEDED_TO_CHECK, REFERENCES, FIRST_LONG_JOB = 400, 300, 200, 100


def figure(stem, study):
    """The PNG and PDF outputs of one figure."""
    part = "findings" if "findings" in stem else "controls" if "controls" in stem else "published"
    labels = {"part": part, "figure": Path(stem).name}
    png = report(
        f"{stem}.png", caption=f"../report/{part}.rst", category=study, subcategory="{analysis}", labels=labels
    )
    return [png, f"{stem}.pdf"]


def for_each_analysis(patterns):
    return [
        pattern.replace("{analysis}", analysis.name)
        for analysis in settings.analyses()
        for pattern in map(str, patterns.get(analysis.study, []))
    ]


def in_each_analysis(file):
    return [f"{analysis.folder}/{file}" for analysis in settings.analyses()]


CONFIGURED_INPUTS = [path for analysis in settings.analyses() for path in analysis.files]


def every_input(wildcards):
    later = [
        path
        for study, function in LATER_INPUTS.items()
        for analysis in settings.analyses(study)
        for path in function(SimpleNamespace(analysis=analysis.name))["files"]
    ]
    return {"files": CONFIGURED_INPUTS + later}


def fetched(files):
    folders = tuple(f"{settings.results}/{folder}/" for folder in ("sources", "geo", "tcga"))
    return [path for path in files if path.startswith(folders)]


def already_used(*sources):
    """Those of the sources that an analysis reads anyway."""
    return [path for name in sources if (path := settings.locate(name)) in CONFIGURED_INPUTS]


def download_priority(wildcards):
    """Users' matrices can be checked only once their genes can be named."""
    keys = ("annotation", "hgnc", "symbols", "orthologs")
    naming = flatten([analysis.inputs.get(key, []) for analysis in settings.analyses() for key in keys])
    return NEEDED_TO_CHECK if settings.locate(wildcards.source_name) in naming else REFERENCES


def catalogued_source(wildcards):
    return asdict(settings.catalogue[wildcards.source_name])
