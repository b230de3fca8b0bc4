"""The `plyforge-cluster` command."""

import argparse
import contextlib
import logging
import signal
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from distributed import Client

from plyforge_cluster.driver import Settings, log, run_plan
from plyforge_cluster.folder import Folder
from plyforge_cluster.local import fast_cards, local_cluster, usable_cores
from plyforge_cluster.tool import BAD_INPUT, INTERRUPTED, ClusterError

_WORK_OPTIONS = ("backend", "threads", "memory", "kernel", "cross-check")
_EXAMPLE = """example:
  plyforge split --depth 12 --dir perft12
  plyforge-cluster perft12"""


def _at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"expected a whole number from {least} up")
        return int(text)

    return whole_number


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="plyforge-cluster",
        description="Count the units of a plan on Dask, then print what `plyforge merge` prints.",
        epilog=_EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("dir", type=Path, help="the folder that `plyforge split` wrote")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--scheduler", metavar="ADDRESS", help="use this scheduler [default: a local cluster, one worker a card]")
    where("--workers", metavar="N", type=_at_least(1), help="start N local workers, which share the cores")
    where("--adapter", metavar="X", action="append", help="start a local worker on this GPU; may be repeated")
    add("--retries", metavar="N", type=_at_least(0), default=Settings.retries, help="for each unit [default: 3]")
    add("--confirm", metavar="SHARE", help="count `all` units, or a sample such as 5%%, once more")
    add("--plyforge", metavar="PATH", default="plyforge", help="the binary [default: on PATH, or beside this one]")
    add("--worker-plyforge", metavar="PATH", help="the binary on the workers, if it is elsewhere there")
    add("--format", choices=["text", "json", "csv", "junit"], default="text", help="the form of the total")
    for option in _WORK_OPTIONS:
        add(f"--{option}", dest=option, metavar="X", help="as for `plyforge work`")
    return parser


def _local_adapters(args: argparse.Namespace) -> Sequence[str | None]:
    if args.adapter or args.workers:
        return args.adapter or [None] * args.workers
    return (fast_cards(args.plyforge) if args.backend in (None, "auto", "gpu", "hybrid") else []) or [None]


def _count(args: argparse.Namespace, folder: Folder) -> None:
    options = {option: vars(args)[option] for option in _WORK_OPTIONS}
    with contextlib.ExitStack() as stack:
        if args.scheduler:
            client = stack.enter_context(Client(args.scheduler, set_as_default=False))
        else:
            adapters = _local_adapters(args)
            if adapters[0] is not None and not args.adapter and args.backend in (None, "auto"):
                # An adapter that is named would count alone, and leave the cores idle.
                options["backend"] = "hybrid"
            options["threads"] = options["threads"] or max(1, usable_cores() // len(adapters))
            client = stack.enter_context(Client(stack.enter_context(local_cluster(adapters)), set_as_default=False))
        log.info("%d workers at %s", len(client.nthreads()), client.scheduler.address)
        words = [f"--{option}={value}" for option, value in options.items() if value is not None]
        run_plan(client, folder, Settings(args.worker_plyforge or args.plyforge, words, args.retries, args.confirm))


def main() -> int:
    args = _parser().parse_args()
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = Folder(args.dir, args.plyforge)
    try:
        # Before any worker starts: the folder may be wrong, or finished.
        if folder.status(args.confirm).nodes is None:
            _count(args, folder)
        return subprocess.run([*folder.merge_command(args.confirm), "--format", args.format], check=False).returncode
    except KeyboardInterrupt:
        log.error("error: interrupted; the same command resumes")
        return INTERRUPTED
    except (ClusterError, OSError) as error:
        log.error("error: %s", error)
        return error.status if isinstance(error, ClusterError) else BAD_INPUT
