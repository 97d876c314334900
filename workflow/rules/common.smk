# Finds the package, checks the config, and defines what every rule file uses.
import re
import shutil
import sys
import tempfile
import time
from dataclasses import asdict
from functools import partial
from pathlib import Path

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
from remir.sources.catalogue import GEO_FILES
from remir.steps import STUDIES, load_study
from remir.workflow import launcher
from remir.workflow.calls import load
from remir.workflow.code import PACKAGE, call
from remir.workflow.files import NOTE, files_in, read_note
from remir.workflow.job import downloader_of
from remir.workflow.locator import TOP_OUTPUTS
from remir.workflow.records import is_current, read_record, recipe
from remir.workflow.report_task import report_task
from remir.workflow.resources import memory, minutes
from remir.workflow.rules import NEEDED_TO_CHECK, REFERENCES, rules_of
from remir.workflow.schema import require_unique_keys
from remir.workflow.settings import Settings
from remir.workflow.task_types import WORK
from remir.workflow.tasks import Tasks
from remir.workflow.terminal import Terminal

IS_MODULE = len(workflow.modifier_stack) > 1
try:
    for file in workflow.configfiles:
        require_unique_keys(Path(file))
    settings = Settings(config, ROOT, is_module=IS_MODULE, is_strict=IS_MODULE or workflow.output_settings.dryrun)
except InputError as error:
    sys.exit(f"Error: {error}")

# The newest file of all. A job is run again by having it as an input; otherwise it has it as an `ancient` one.
NOW = ".snakemake/remir/now"
terminal = Terminal(settings, snakemake_version)
if workflow.is_main_process:
    settings.locator.remove_broken_links()
    settings.locator.undo_future_times()
    Path(NOW).parent.mkdir(parents=True, exist_ok=True)
    Path(NOW).write_text(str(time.time_ns()))
    if not IS_MODULE:
        terminal.attach(workflow, logger)
config.update(settings.config, package_folder=str(PACKAGE.parent), is_module=IS_MODULE)


pathvars:
    results=settings.results,
    logs=f"{settings.results}/logs",


JOB = "../scripts/job.py"
ENVIRONMENT = "../../envs/remir.yaml"
# Whether each link that an earlier run left without its file can now be had.
ARRIVED = {}
# An input is small if the paper's method takes fewer CPU minutes on it.
SMALL_MINUTES = 0.2


def wait_for(analysis, step):
    """Snakemake calls an input function again once the checkpoint that it asked for has run."""
    return bool(getattr(checkpoints, f"{analysis.study}_{step}").get(analysis=analysis.name))


tasks = Tasks(settings, wait_for)
# What is certain before any checkpoint has run. It lets a dry run show most jobs, and downloads start early.
first_tasks = Tasks(settings, lambda analysis, step: False)


def again_if(condition):
    return NOW if condition else ancient(NOW)


def certain_inputs(make_task, wildcards):
    task = make_task(first_tasks, wildcards)
    return task["stamped"] + task["read"]


def all_inputs(make_task, wildcards):
    task = make_task(tasks, wildcards)
    return [*task["stamped"], *task["read"], again_if(not is_current(task))]


def declared(pattern, study):
    """An output as Snakemake wants it: folders flagged, and findings and figures listed for `snakemake --report`."""
    if pattern.endswith("/"):
        return directory(pattern.rstrip("/"))
    name = pattern.partition("{analysis}/")[2]
    if name != "findings.tsv" and not name.endswith(".png"):
        return pattern
    part = next((part for part in ("published", "controls") if name.startswith(part)), "findings")
    labels = {"part": part, "name": Path(name).stem}
    return report(pattern, caption=f"../report/{part}.rst", category=study, subcategory="{analysis}", labels=labels)


def threads_of(spec, wildcards):
    """A small analysis leaves the other cores to other jobs."""
    if spec.cost.threads == 1:
        return 1
    prepared = read_record(settings.configured[spec.study, wildcards.analysis].record("prepare"))
    return 1 if prepared.get("paper_minutes", SMALL_MINUTES) < SMALL_MINUTES else spec.cost.threads


def targets_of(analysis, wildcards):
    return tasks.targets(analysis)


# One function for each analysis, so that one that fails at a checkpoint hides no jobs of the others.
EVERYTHING = [
    *(path for analysis in settings.analyses() for path in first_tasks.targets(analysis)),
    *(partial(targets_of, analysis) for analysis in settings.analyses()),
]


def source_link(wildcards):
    return settings.locator.source_path(wildcards.source_name)


def catalogued(wildcards):
    name = wildcards.get("source_name")
    return asdict(settings.locator.catalogue[name]) if name else {}


def asked_for(wildcards):
    """Changes with the source's row, and with the server that stands in for its address."""
    source = catalogued(wildcards)
    return recipe(source | {"url": settings.locator.address_of(source.get("url", GEO_FILES))})


def fetch_again(wildcards):
    """A job cannot try a dead server again: Snakemake would redo all that follows, even if it were still dead."""
    link = source_link(wildcards) if catalogued(wildcards) else f"{settings.results}/geo/{wildcards.geo_file}"
    note = read_note(link)
    if note.get("asked") != asked_for(wildcards):
        return NOW
    will_run_jobs = workflow.is_main_process and workflow.execution_settings and not workflow.output_settings.dryrun
    if will_run_jobs and (note.get("cause") or note.get("last_resort")) and link not in ARRIVED:
        if not ARRIVED:
            logger.warning("Trying again for the sources that the last run could not fetch.")
        can_be_had = load(f"{WORK}.downloads:can_be_had")
        ARRIVED[link] = can_be_had(catalogued(wildcards), link, downloader_of(settings.config))
    return again_if(ARRIVED.get(link))


# Users' matrices can be checked only once their genes can be named.
READ_FIRST = {
    file["path"]
    for analysis in settings.analyses()
    for file in files_in(settings.offered_to(analysis, load_study(analysis.study).step("prepare").keys))
}


def download_priority(wildcards):
    return NEEDED_TO_CHECK if source_link(wildcards) in READ_FIRST else REFERENCES


def fetched(files):
    return [file["path"] for file in files if settings.locator.is_fetched(file["path"])]


def fetched_for_sheet(analysis, wildcards):
    return fetched(tasks.named_files(analysis).values())


def page_task(tasks, wildcards):
    return report_task(tasks, snakemake_version)
