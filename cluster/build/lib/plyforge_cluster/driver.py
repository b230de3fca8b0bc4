"""Feeding units to a Dask cluster, and writing down what comes back."""

import logging
import threading
import time
import uuid
from collections import defaultdict, deque
from collections.abc import Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from datetime import timedelta

import dask
from distributed import Client, Future, KilledWorker

from plyforge_cluster.folder import Folder, Status
from plyforge_cluster.task import Failure, ResultFile, count_unit
from plyforge_cluster.tool import UNTRUSTED, ClusterError
from plyforge_cluster.workers import Workers

log = logging.getLogger("plyforge_cluster")

# With this many units given up, the fault is the cluster's and not a unit's.
_MOST_GIVEN_UP = 8
# How soon workers that join are given units.
_POLL_SECONDS = 2


@dataclass(frozen=True)
class Settings:
    #: The binary on the workers.
    plyforge: str = "plyforge"
    #: For `plyforge work`, such as `["--backend", "gpu"]`.
    options: Sequence[str] = ()
    #: How often a unit is tried again after it fails or its result is damaged.
    retries: int = 3
    #: `all` or a percentage: count these units once more, for `plyforge merge --confirm`.
    confirm: str | None = None


def run_plan(client: Client, folder: Folder, settings: Settings) -> Status:
    """Counts what the folder lacks. Each result is on disk when it is logged, so a rerun resumes."""
    status = _cleared(folder, settings)
    to_confirm, workers = status.unconfirmed, Workers()
    log.info("%d of %d units are done", status.units - len(status.missing), status.units)
    for _ in range(settings.retries + 1):
        units = sorted({*status.missing, *to_confirm})
        if status.conflicts or not units:
            break
        _Round(client, folder, settings, workers, units).run()
        status, to_confirm = _cleared(folder, settings), []
    return status


def _cleared(folder: Folder, settings: Settings) -> Status:
    """The folder's status once its damaged and foreign results are out of the way."""
    status = folder.status(settings.confirm)
    for name, reason in status.rejected.items():
        log.warning("warning: result %s moved to rejected/: %s", name, reason)
        folder.set_aside(name)
    return folder.status(settings.confirm) if status.rejected else status


class _Round:
    """One pass over some units, with only a few in the scheduler's memory at a time."""

    def __init__(self, client: Client, folder: Folder, settings: Settings, workers: Workers, units: list[int]) -> None:
        self.client, self.folder, self.settings, self.workers = client, folder, settings, workers
        self.plan = folder.plan()
        self.waiting = deque(units)
        self.running: dict[Future[ResultFile | Failure], int] = {}
        #: For a unit in `running` that may not run just anywhere.
        self.allowed: dict[int, set[str]] = {}
        self.failures: defaultdict[int, list[Failure]] = defaultdict(list)
        self.given_up: list[int] = []
        self.any_finished = threading.Event()
        self.total, self.done, self.started = len(units), 0, time.monotonic()

    def run(self) -> None:
        while (self.waiting or self.running) and len(self.given_up) < _MOST_GIVEN_UP:
            self.workers.present = set(self.client.nthreads())
            self._recall_stranded()
            while self.waiting and len(self.running) < 2 * len(self.workers.usable()) + 2:
                self._submit(self.waiting.popleft())
            for future in self._finished():
                self._settle(self.running.pop(future), _outcome(future))
        if self.given_up:
            self.client.cancel(list(self.running))
            status = max(self.failures[unit][-1].error.status for unit in self.given_up)
            units = ", ".join(map(str, sorted(self.given_up)))
            raise ClusterError(f"gave up on units {units}; the other results are kept", status)

    def _recall_stranded(self) -> None:
        """Dask would hold a unit for ever once the workers that it is allowed on have all gone."""
        for future, unit in list(self.running.items()):
            if unit in self.allowed and not self.allowed[unit] & self.workers.present and not future.done():
                self.client.cancel([future])
                self.waiting.appendleft(self.running.pop(future))

    def _submit(self, unit: int) -> None:
        # A broken worker fails fast and so is always idle: a mere preference for the others would bring it every retry.
        allowed = self.workers.allowed({failure.worker for failure in self.failures[unit]})
        self.allowed.pop(unit, None)
        if allowed:
            self.allowed[unit] = allowed
        arguments = (self.plan, unit, self.folder.unit(unit), self.settings.plyforge, list(self.settings.options))
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "4GB"}):
            future = self.client.submit(
                count_unit,
                *arguments,
                key=f"unit-{unit}-{uuid.uuid4().hex}",
                workers=sorted(allowed) if allowed else None,
            )
        self.running[future] = unit
        future.add_done_callback(lambda _: self.any_finished.set())

    def _finished(self) -> list[Future[ResultFile | Failure]]:
        self.any_finished.wait(_POLL_SECONDS)
        self.any_finished.clear()
        return [future for future in self.running if future.done()]

    def _settle(self, unit: int, outcome: ResultFile | Failure) -> None:
        if isinstance(outcome, ResultFile):
            self.folder.write_result(outcome)
            self.workers.note_success(outcome.worker)
            self.done += 1
            left = (time.monotonic() - self.started) * (self.total - self.done) / self.done
            log.info("unit %d done: %d of %d, %s left", unit, self.done, self.total, timedelta(seconds=round(left)))
            return
        if outcome.is_disagreement:
            self.client.cancel(list(self.running))
            raise ClusterError(f"unit {unit} on {outcome.worker}: {outcome.error}", UNTRUSTED)
        log.warning("warning: unit %d failed on %s: %s", unit, outcome.worker, outcome.error)
        self.failures[unit].append(outcome)
        if self.workers.note_failure(outcome.worker, unit):
            log.warning("warning: %s fails every unit and is set aside; the others go on", outcome.worker)
        # What a broken worker failed is not held against a unit.
        ended, self.given_up = [*self.given_up, unit], []
        for candidate in ended:
            tries = sum(not self.workers.is_set_aside(failure.worker) for failure in self.failures[candidate])
            if tries > self.settings.retries:
                self.given_up.append(candidate)
            else:
                self.waiting.appendleft(candidate)


def _outcome(future: Future[ResultFile | Failure]) -> ResultFile | Failure:
    try:
        return future.result()
    except KilledWorker as error:
        return Failure(error.last_worker.address, ClusterError("its workers died"))
    except CancelledError as error:
        return Failure("the scheduler", ClusterError(f"it was cancelled ({error})"))
