"""A cluster on this machine that only this process can use."""

import logging
import os
from collections.abc import Sequence

from distributed import Nanny, Scheduler, Security, SpecCluster

from plyforge_cluster.task import ADAPTER_VARIABLE
from plyforge_cluster.tool import Answer

# Dask serves HTTP even with the dashboard off, and by default on every interface.
_LOOPBACK_ONLY = {"host": "127.0.0.1", "protocol": "tls", "dashboard": False, "dashboard_address": "127.0.0.1:0"}


def local_cluster(adapters: Sequence[str | None]) -> SpecCluster:
    """Starts a worker process for each adapter; with None, plyforge chooses for that worker."""
    # Whoever can talk to Dask can run code through it, and every user of this machine can reach the loopback.
    security = Security.temporary()
    shared = {**_LOOPBACK_ONLY, "security": security}

    def worker(adapter: str | None) -> dict[str, object]:
        options = {"nthreads": 1, "memory_limit": 0, "silence_logs": logging.ERROR}
        return {"cls": Nanny, "options": {**shared, **options, "env": {ADAPTER_VARIABLE: adapter or ""}}}

    return SpecCluster(
        scheduler={"cls": Scheduler, "options": {**shared, "port": 0}},
        workers={str(index): worker(adapter) for index, adapter in enumerate(adapters)},
        security=security,
        silence_logs=logging.ERROR,
    )


def usable_cores() -> int:
    """The cores that this process may run on, which under Slurm or `taskset` are fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def fast_cards(plyforge: str) -> list[str]:
    """The index of each card that repays a worker. Only the best one's API counts, so that none is listed twice."""
    cards = [
        record
        for record in Answer([plyforge, "devices"]).of_type("record")
        if record["kind"] not in ("software", "integrated") and record["conformant"] and not record["fxc"]
    ]
    return [str(card["index"]) for card in cards if card["api"] == cards[0]["api"]]
