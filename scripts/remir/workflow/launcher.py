"""Starts a local run's jobs as forks of one process, so that the run imports each library once and not once a job.

Imports would otherwise be half of a small run's time. On a cluster or under conda, each job runs in its own script.
"""

import atexit
import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path
from typing import Any, NoReturn

from remir.workflow.calls import load
from remir.workflow.job import Job, execute, set_up_process

ADDRESS = "REMIR_LAUNCHER"


def start() -> None:
    """From Snakemake's process. Its jobs inherit the address, once the launcher listens there."""
    folder = tempfile.TemporaryDirectory(prefix="remir")  # only this user may enter it
    address = str(Path(folder.name, "jobs"))
    code = f"import sys; sys.path.insert(0, sys.argv[1]); from {__name__} import serve; serve(sys.argv[2])"
    # Not `code.PACKAGE`: each job's script imports this module, and would wait for that one's imports.
    command = [sys.executable, "-P", "-c", code, str(Path(__file__).parents[2]), address]
    launcher = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    # In reverse order: the launcher ends, and then its folder goes.
    atexit.register(folder.cleanup)
    atexit.register(launcher.communicate)
    if launcher.stdout and launcher.stdout.readline():
        os.environ[ADDRESS] = address


def run(snakemake: Any) -> NoReturn:
    """From a job's script."""
    job = Job.of(snakemake)
    if ADDRESS not in os.environ:
        set_up_process()
        sys.exit(execute(job))
    try:
        with Client(os.environ[ADDRESS]) as connection:
            connection.send(job)
            sys.exit(connection.recv())
    except (EOFError, KeyboardInterrupt):
        sys.exit(1)


def serve(address: str) -> None:
    set_up_process()
    # Ctrl-C ends the scripts, and each job follows its script.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    reapers: list[threading.Thread] = []
    _in_thread(_exit_with_snakemake, reapers)
    try:
        listener = Listener(address, backlog=128)
    except OSError:
        return  # a long TMPDIR leaves no room for a socket's name; the jobs then run in their scripts
    print("listening", flush=True)
    os.dup2(2, 1)
    while True:
        with listener.accept() as connection, contextlib.suppress(EOFError):
            child = _fork(connection.recv(), connection)
            reapers.append(_in_thread(os.waitpid, child, 0))


def _fork(job: Job, connection: Connection) -> int:
    # A module that cannot be imported fails again in the job, which reports it.
    with contextlib.suppress(Exception):
        for function in job.functions:
            load(function)
        # What this learns of the loaded modules then serves every later job.
        load("remir.workflow.code:libraries_in_use")()
    if child := os.fork():
        return child
    try:
        _in_thread(_exit_with_script, connection)
        connection.send(execute(job))
    finally:
        os._exit(0)


def _in_thread(function: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def _exit_with_snakemake(reapers: list[threading.Thread]) -> None:
    os.read(0, 1)  # the pipe closes however Snakemake ends
    # Only a job that was waited for counts towards the run's CPU time and peak memory.
    for reaper in reapers:
        reaper.join()
    os._exit(0)


def _exit_with_script(connection: Connection) -> None:
    connection.poll(None)
    os._exit(0)
