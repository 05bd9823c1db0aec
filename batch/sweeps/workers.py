"""Deals a plan's runs out as jobs, here or to a pool, and sees that each is done whatever dies."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from functools import cached_property

import joblib
import numpy as np

from itinerant.batch.sweeps.jobs import Failure, Job, Result
from itinerant.batch.sweeps.parcels import OtherCode, Parcel, dumps, pack
from itinerant.batch.sweeps.plan import Plan
from itinerant.batch.sweeps.pools import IDLE_SECONDS, ClusterPool, LocalPool, Pool
from itinerant.batch.sweeps.reads import watching

JOB_SECONDS = 0.2  # long enough to hide the cost of sending a job, short enough to share the work evenly
MOST_RUNS, MOST_ROWS = 512, 2**17  # in one job
START_SECONDS = 4.0  # less work than this is over before new workers have repaid their start
WARM_SECONDS = 0.03
MOST_DEATHS = 40  # without a run's success between them
DIED = "WorkerDied: the process ended abruptly each time it took this run, perhaps for lack of memory."

type Done = tuple[np.ndarray, Result]


class Dealer:
    """Yields the results of the runs that are not `done`, in any order."""

    spent = 0.0  # by this process on sweeps that were each too small for workers
    last_pool = -float("inf")

    def __init__(self, plan: Plan, done: np.ndarray, say: Callable[[str], None]) -> None:
        self.plan, self.dealt, self.say = plan, done.copy(), say
        self.things = [*plan.classes(), plan.measure]
        self.left, self.position = len(done) - int(np.count_nonzero(done)), 0
        self.pace: float | None = None  # seconds per run
        self.count = 1

    def results(self, workers: int | None, scheduler: str | None) -> Generator[Done]:
        if scheduler is not None and self.left:
            try:
                yield from self._in_pool(ClusterPool(scheduler))
            except OtherCode as error:
                raise ValueError(
                    f"{error} A patch cannot reach a cluster, so use a subclass. Otherwise, install the same "
                    "itinerant and Python everywhere, and restart this process and the workers."
                ) from None
        cores = workers or joblib.cpu_count()
        yield from self._here(cores, lambda: cores > 1 and bool(workers or self._worth_sharing(cores)))
        if self.left:
            try:
                yield from self._in_local_pool(cores)
            except OtherCode as error:
                self.say(f"Staying in one process, where any patch holds for every run. {error}")
                yield from self._here(cores, lambda: False)

    def _here(self, threads: int, should_share: Callable[[], bool]) -> Iterator[Done]:
        is_first = True
        while self.left == 1 or (self.left and not should_share()):
            numbers = self._take(1)
            result = Job.of(self.plan, numbers, threads).run()
            if not is_first:  # the first run also loads or compiles the model
                self._time(result)
                Dealer.spent += result.seconds
            is_first = False
            yield self._settle(numbers, result)

    def _in_local_pool(self, cores: int) -> Iterator[Done]:
        if cores in LocalPool.idle:
            with suppress(OtherCode):  # they may be older than an edit, so new ones get a try
                yield from self._in_pool(LocalPool(cores))
        if self.left:
            self._compile()
            yield from self._in_pool(LocalPool(cores))
        Dealer.spent, Dealer.last_pool = 0.0, time.monotonic()

    def _worth_sharing(self, cores: int) -> bool:
        plan = self.plan
        least = plan.most_agents * plan.steps * 1e-7
        ahead = self.left * (self.pace or least)
        is_warm = cores in LocalPool.idle and time.monotonic() - Dealer.last_pool < IDLE_SECONDS
        is_long = ahead > WARM_SECONDS and (is_warm or max(ahead, Dealer.spent / 2) > START_SECONDS)
        return is_long and self._can_be_sent

    @cached_property
    def _can_be_sent(self) -> bool:
        try:
            return bool(self._parcel)
        except ValueError as error:
            self.say(f"Staying in one process. {error}")
            return False

    @cached_property
    def _parcel(self) -> Parcel:
        return pack(self.things, self.plan.own_code.imports if self.plan.own_code else {})

    def _compile(self) -> None:
        """Once here, so that new workers all find the result on disk."""
        with suppress(Exception), watching(self.plan.reads):  # the runs themselves will report an error
            self.plan.model(rng=0, record_agents=False, **self.plan.settings(0)).run_for(1)

    def _time(self, result: Result) -> None:
        pace = max(result.seconds / len(result.rows), 1e-6)
        self.pace = pace if self.pace is None else (self.pace + pace) / 2
        most = min(MOST_RUNS, MOST_ROWS // self.plan.rows_per_run, 4 * len(result.rows) + self.count)
        self.count = max(1, min(most, int(JOB_SECONDS / self.pace)))

    def _take(self, shares: int) -> np.ndarray:
        """The next job's runs. Jobs shrink towards the end, so that all workers finish together."""
        count = min(self.count, -(-self.left // shares))
        while not len(found := np.flatnonzero(~self.dealt[self.position : self.position + 4096])[:count]):
            self.position += 4096
        found += self.position
        self.dealt[found] = True
        self.position, self.left = int(found[-1]) + 1, self.left - len(found)
        return found

    def _settle(self, numbers: np.ndarray, result: Result) -> Done:
        """Take back the runs that a job did not get to."""
        self._take_back(numbers[len(result.rows) :])
        return numbers[: len(result.rows)], result

    def _take_back(self, numbers: np.ndarray) -> None:
        if len(numbers):
            self.dealt[numbers] = False
            self.position, self.left = min(self.position, int(numbers[0])), self.left + len(numbers)

    def _in_pool(self, pool: Pool) -> Iterator[Done]:
        """A job whose worker died is a suspect. Suspects run one at a time, halved at each further death."""
        running: dict[Future[Result], np.ndarray] = {}
        suspects: deque[np.ndarray] = deque()
        deaths, alone, finished = 0, False, False

        def submit(numbers: np.ndarray) -> None:
            job = dumps(Job.of(self.plan, numbers), self.things)
            try:
                future = pool.submit(job, self._parcel)
            except pool.deaths as error:  # an idle worker died
                (future := Future()).set_exception(error)
            running[future] = numbers

        try:
            if not pool.size():
                self.say("The scheduler has no workers yet. Waiting for some.")
            while self.left or running or suspects:
                size = max(pool.size(), 1)
                if not running and (alone := bool(suspects)):
                    submit(suspects.popleft())
                while self.left and not suspects and not alone and len(running) < 2 * size + 1:
                    submit(self._take(2 * size))
                died = False
                for future in wait(running, 1.0, FIRST_COMPLETED).done:
                    if not future.cancelled() and isinstance(error := future.exception(), OtherCode):
                        raise error
                    numbers = running.pop(future)
                    if future.cancelled():
                        raise OSError("The scheduler has dropped the sweep. The runs stored so far are safe.")
                    if not isinstance(future.exception(), pool.deaths):
                        self._time(result := future.result())
                        deaths = 0
                        yield self._settle(numbers, result)
                        continue
                    died = True
                    if alone and len(numbers) == 1:
                        yield numbers, Result([Failure(DIED)], {}, 0.0)
                    else:
                        suspects.extend(np.array_split(numbers, 2) if alone else [numbers])
                if died:
                    if (deaths := deaths + 1) > MOST_DEATHS:
                        raise OSError(
                            "The workers keep dying, perhaps for lack of memory. Try fewer of them."
                        )
                    if not alone:
                        self.say("A worker died. Its runs will be done again.")
                    if isinstance(pool, LocalPool):  # one death ends all its jobs
                        suspects.extend(running.values())
                        running.clear()
                    pool.recover()
            finished = True
        finally:
            pool.close(finished)
            for numbers in (*running.values(), *suspects):
                self._take_back(numbers)
