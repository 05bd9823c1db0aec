"""Other processes to run jobs in: this machine's cores, or a Dask cluster."""

import logging
import os
import time
import warnings
from concurrent.futures import Future
from typing import Any, ClassVar, Protocol

from joblib.externals import loky

from itinerant.batch.sweeps.jobs import Result
from itinerant.batch.sweeps.lifeline import follow, shielded
from itinerant.batch.sweeps.parcels import OtherCode, Parcel, loads
from itinerant.batch.sweeps.provenance import source_digest

IDLE_SECONDS = 300
CONNECT_SECONDS = 10
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}


def work(job: bytes, parcel: Parcel, source: str | None) -> Result:
    """Run a job from this sweep's own driver, unless this process would run other code than it would."""
    if source not in (None, source_digest()):
        raise OtherCode("A worker has other code than this process.")
    return loads(job, parcel).run()


def work_in(folder: str, environment: dict[str, str], job: bytes, parcel: Parcel) -> Result:
    """A warm worker may have started elsewhere, and users' code may read files and variables."""
    os.chdir(folder)
    if os.environ != environment:
        os.environ.clear()
        os.environ.update(environment)
    return work(job, parcel, None)


class Pool(Protocol):
    deaths: tuple[type[BaseException], ...]  # what a job raises if its worker died

    def size(self) -> int: ...

    def submit(self, job: bytes, parcel: Parcel) -> Future[Result]: ...

    def recover(self) -> None:
        """Get ready for more jobs after a death."""

    def close(self, finished: bool) -> None: ...


class LocalPool:
    """Its workers outlive a sweep that ends well, so that the next need not wait for them."""

    deaths: tuple[type[BaseException], ...] = (loky.process_executor.TerminatedWorkerError,)
    idle: ClassVar[dict[int, Any]] = {}  # at most one executor, by its number of workers

    def __init__(self, workers: int) -> None:
        # loky replaces a worker that has grown by 300 MB, as one that compiles may. No job is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        self.workers = workers
        self.executor = self.idle.pop(workers, None) or self._start()
        self.newest: Future[Result] | None = None

    def _start(self) -> Any:
        return loky.ProcessPoolExecutor(
            self.workers, timeout=IDLE_SECONDS, initializer=follow, initargs=(os.getpid(),), env=ONE_THREAD
        )

    def size(self) -> int:
        return self.workers

    def submit(self, job: bytes, parcel: Parcel) -> Future[Result]:
        with shielded():  # loky starts its workers here
            self.newest = self.executor.submit(work_in, os.getcwd(), os.environ | ONE_THREAD, job, parcel)
        return self.newest

    def _kill(self) -> None:
        """loky's own thread ends in a KeyError if it is shut down before it has queued every job."""
        deadline = time.monotonic() + 2
        while (
            self.newest and not (self.newest.running() or self.newest.done()) and time.monotonic() < deadline
        ):
            time.sleep(0.001)
        self.executor.shutdown(kill_workers=True)

    def recover(self) -> None:
        self._kill()
        self.executor = self._start()

    def close(self, finished: bool) -> None:
        if not finished:
            self._kill()
            return
        while self.idle:
            self.idle.popitem()[1].shutdown(wait=False)
        self.idle[self.workers] = self.executor


class ClusterPool:
    """Dask itself gives a dead worker's jobs to another, and reports one that keeps killing them."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise ValueError("A scheduler needs Dask. Install itinerant with its extra, [cluster].") from None
        try:
            self.client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise OSError(f"No Dask scheduler answers at {address}: {error}") from error
        self.address = address
        self.deaths: tuple[type[BaseException], ...] = (distributed.KilledWorker,)
        self.executor = self.client.get_executor(pure=False)
        self._size, self._asked = 0, -float("inf")

    def size(self) -> int:
        """Workers may come and go at any time."""
        if time.monotonic() - self._asked > 1:
            if self.client.status != "running":
                raise self.lost()
            self._size, self._asked = sum(self.client.nthreads().values()), time.monotonic()
        return self._size

    def lost(self) -> OSError:
        return OSError(f"The scheduler at {self.address} has gone. The runs stored so far are safe.")

    def submit(self, job: bytes, parcel: Parcel) -> Future[Result]:
        if self.client.status != "running":
            raise self.lost()
        return self.executor.submit(work, job, parcel, source_digest())

    def recover(self) -> None:
        pass

    def close(self, finished: bool) -> None:
        previous = logging.root.manager.disable
        logging.disable()  # a client that has lost its scheduler logs pages of tracebacks as it closes
        try:
            self.client.close()
        finally:
            logging.disable(previous)
