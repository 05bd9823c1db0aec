"""Real processes, really killed: the command line, local workers and a Dask cluster on loopback."""

import inspect
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from pandas.testing import assert_frame_equal

from itinerant.batch import load_sweep, sweep
from itinerant.batch.sweeps import pools
from itinerant.model import WorkshopModel
from itinerant.model.user_code import find

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")

SETTINGS = {"model": "workshop", "steps": 20, "seeds": 300, "diagnose": False, "vary": {"n_agents": [3, 5]}}
PLAN = """
model = "workshop"
steps = 20
seeds = 300
diagnose = false
agent_class = "slow.py:Slow"
vary.n_agents = [3, 5]
"""
SLOW = """
import pathlib, time
from itinerant.agents import WorkshopAgent

class Slow(WorkshopAgent):
    def __init__(self, model):
        super().__init__(model)
        if pathlib.Path(__file__).with_name("dawdle").exists():
            time.sleep(0.03)
"""


@pytest.fixture(scope="module")
def unbroken():
    return sweep(SETTINGS, workers=1)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "plan.toml").write_text(PLAN)
    (tmp_path / "slow.py").write_text(SLOW)
    (tmp_path / "dawdle").touch()
    return tmp_path


def heed_ctrl_c():
    """Tests that run in a shell's background would pass on its SIG_IGN."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def started(folder, *command, prepare=heed_ctrl_c):
    program = Path(sys.executable).with_name(command[0])
    with subprocess.Popen(
        [program, *command[1:]],
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=prepare,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_resumes(folder, unbroken):
    (folder / "dawdle").unlink(missing_ok=True)
    assert_frame_equal(sweep(folder / "plan.toml", folder / "out", workers=1), unbroken)


@pytest.mark.parametrize("how", ["Ctrl-C", "SIGKILL"])
def test_a_stopped_sweep_resumes_and_leaves_no_workers(how, folder, unbroken):
    with started(folder, "itinerant", "sweep", "plan.toml", "--out", "out", "--workers", "2") as process:
        until(lambda: list(folder.glob("out/parts/runs-*")))
        with pytest.raises(ValueError, match="Another sweep is writing"):
            sweep(folder / "plan.toml", folder / "out")
        workers = psutil.Process(process.pid).children()
        if how == "Ctrl-C":
            os.killpg(process.pid, signal.SIGINT)
        else:
            process.kill()
        errors = process.communicate(timeout=60)[1]
        until(lambda: all(map(has_ended, workers)))
    if how == "Ctrl-C":
        assert process.returncode == 130 and "same command" in errors and "Traceback" not in errors, errors
    assert len(workers) >= 2 and 0 < len(load_sweep(folder / "out")) < len(unbroken)
    assert_resumes(folder, unbroken)


def test_ctrl_c_does_not_reach_a_worker_that_is_still_starting(monkeypatch):
    monkeypatch.setattr(pools.LocalPool, "idle", {})
    pool, others = pools.LocalPool(1), set(psutil.Process().children())
    future = pool.submit(b"", None)
    for child in set(psutil.Process().children()) - others:
        child.send_signal(signal.SIGINT)
    error = future.exception(timeout=120)
    pool.close(finished=False)
    assert isinstance(error, AttributeError)  # the worker lived to find that this is no job


def test_a_pool_can_be_stopped_just_after_it_was_given_jobs(monkeypatch):
    errors = []
    monkeypatch.setattr(threading, "excepthook", errors.append)
    monkeypatch.setattr(pools.LocalPool, "idle", {})
    for _ in range(3):
        pool = pools.LocalPool(1)
        pool.executor.submit(int).result()
        for _ in range(3):
            pool.submit(b"", None)
        pool.close(finished=False)
    assert errors == []


def test_a_disk_that_takes_no_more_is_reported_and_resumed(folder, unbroken):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    (folder / "dawdle").unlink()
    with started(
        folder, "itinerant", "sweep", "plan.toml", "--out", "out", "--workers", "1", prepare=limit
    ) as process:
        errors = process.communicate(timeout=120)[1]
    assert process.returncode == 2 and "could not be written" in errors and "Traceback" not in errors
    assert_resumes(folder, unbroken)


def dying_once(marker, seed):
    def measure(model):
        if model.seed == seed and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return {"process": os.getpid()}

    return measure


def test_local_workers_survive_a_death_and_stay_warm(tmp_path, unbroken):
    measure = dying_once(tmp_path / "died", 150)
    first = sweep(SETTINGS, tmp_path / "out", workers=2, measure=measure)
    assert (tmp_path / "died").exists() and os.getpid() not in set(first["process"])
    assert_frame_equal(first.drop(columns="process"), unbroken)
    children = {child.pid for child in psutil.Process().children()}
    again = sweep(SETTINGS, workers=2, measure=measure)
    assert set(again["process"]) <= children
    assert_frame_equal(again.drop(columns="process"), unbroken)


def test_a_run_that_always_kills_its_worker_is_recorded_as_failed():
    def measure(model):
        return os._exit(1) if model.seed == 1 else {}

    with pytest.warns(UserWarning, match="1 of 2 runs failed.*WorkerDied"):
        runs = sweep(
            {"model": "workshop", "steps": 5, "seeds": 2, "diagnose": False}, workers=2, measure=measure
        )
    assert list(runs["error"].notna()) == [False, True]


def test_a_cluster_gives_the_same_table_though_a_worker_is_killed(folder, unbroken, monkeypatch):
    distributed = pytest.importorskip("distributed")
    (folder / "dawdle").unlink()
    local = {
        "host": "127.0.0.1",
        "protocol": "tcp://",
        "scheduler_port": 0,
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(n_workers=0, processes=False, **local) as cluster:
        address = cluster.scheduler_address
        worker = (
            "dask",
            "worker",
            address,
            "--host",
            "127.0.0.1",
            "--nthreads",
            "1",
            "--no-nanny",
            "--no-dashboard",
        )
        with started(folder, *worker) as one, started(folder, *worker) as other:
            runs = sweep(
                folder / "plan.toml",
                folder / "out",
                scheduler=address,
                measure=dying_once(folder / "died", 150),
            )
            assert {one.poll(), other.poll()} == {None, -signal.SIGKILL}
            assert set(runs["process"]) <= {one.pid, other.pid}
            assert_frame_equal(runs.drop(columns="process"), unbroken)
            slow = find("slow.py:Slow", "", folder)
            (folder / "slow.py").unlink()
            runs = sweep(
                SETTINGS | {"seeds": 1, "agent_class": slow},
                scheduler=address,
                measure=lambda model: {"text": inspect.getsource(type(model.population[0]).__init__)},
            )
            assert all("dawdle" in text for text in runs["text"])
            monkeypatch.setattr(WorkshopModel, "step", lambda model: None)
            with pytest.raises(ValueError, match="A patch cannot reach a cluster"):
                sweep(SETTINGS, scheduler=address)
            monkeypatch.undo()
            monkeypatch.setattr(pools, "source_digest", lambda: "another release")
            with pytest.raises(ValueError, match="A worker has other code"):
                sweep(SETTINGS, scheduler=address)
    monkeypatch.setattr(pools, "CONNECT_SECONDS", 0.2)
    with pytest.raises(OSError, match="No Dask scheduler answers"):
        sweep(SETTINGS, scheduler=address)
