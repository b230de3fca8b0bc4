"""What runs on a worker: one unit in, one result out, and no shared disk."""

import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from distributed import get_worker

from plyforge_cluster.tool import Answer, ClusterError, located

#: In a worker's environment, the GPU that is its own: an index, a name or a PCI bus id.
ADAPTER_VARIABLE = "PLYFORGE_ADAPTER"

# It asks for SIGKILL (9) at its parent's death (PR_SET_PDEATHSIG, 1), and then becomes the command.
_DIE_WITH_PARENT = "import ctypes, os, sys; ctypes.CDLL(None).prctl(1, 9); os.execvp(sys.argv[1], sys.argv[1:])"


@dataclass(frozen=True)
class ResultFile:
    name: str
    content: bytes
    worker: str = ""


@dataclass(frozen=True)
class Failure:
    worker: str
    error: ClusterError
    #: The cross-check found a wrong count, which no retry makes good.
    is_disagreement: bool = False


def unit_path(folder: Path, unit: int) -> Path:
    return folder / "units" / f"{unit:06}.unit"


def count_unit(plan: bytes, unit: int, positions: bytes, plyforge: str, options: list[str]) -> ResultFile | Failure:
    worker = get_worker()
    try:
        with tempfile.TemporaryDirectory(dir=worker.local_directory) as scratch:
            folder = Path(scratch)
            (folder / "plan.json").write_bytes(plan)
            (folder / "units").mkdir()
            unit_path(folder, unit).write_bytes(positions)
            command = [located(plyforge), "work", scratch, "--range", str(unit), *options, *_own_adapter()]
            answer = Answer([*_ending_with_this_process(), *command])
            results = list(folder.glob("results/[0-9]*.json"))
            if answer.status != 0 or not results:
                return Failure(worker.address, answer.failure(), "backends disagree" in answer.stderr)
            return ResultFile(results[0].name, results[0].read_bytes(), worker.address)
    except (OSError, ClusterError) as error:
        return Failure(worker.address, ClusterError(str(error)))


def _own_adapter() -> list[str]:
    adapter = os.environ.get(ADAPTER_VARIABLE)
    return [f"--adapter={adapter}"] if adapter else []


def _ending_with_this_process() -> list[str]:
    """Where Linux allows it, a killed worker leaves no count behind to hold its GPU."""
    return [sys.executable, "-I", "-S", "-c", _DIE_WITH_PARENT] if sys.platform == "linux" else []
