"""The plan's folder on the driver's disk, which is all the state that a run has."""

import contextlib
import os
import re
import uuid
from dataclasses import dataclass
from pathlib import Path

from plyforge_cluster.task import ResultFile, unit_path
from plyforge_cluster.tool import Answer, ClusterError


@dataclass(frozen=True)
class Status:
    """What `plyforge merge` makes of a folder. `nodes` is None while it has any objection."""

    nodes: int | None
    units: int
    missing: list[int]
    unconfirmed: list[int]
    conflicts: list[int]
    #: The reason for each damaged or foreign result, by file name.
    rejected: dict[str, str]


@dataclass(frozen=True)
class Folder:
    """A folder that `plyforge split` wrote, and the binary that reads it on this machine."""

    path: Path
    plyforge: str = "plyforge"

    def merge_command(self, confirm: str | None) -> list[str]:
        return [self.plyforge, "merge", str(self.path.absolute()), *([f"--confirm={confirm}"] if confirm else [])]

    def status(self, confirm: str | None = None) -> Status:
        answer = Answer(self.merge_command(confirm))
        if not answer.of_type("summary"):
            raise answer.failure()
        summary = answer.of_type("summary")[0]
        return Status(
            nodes=next((int(record["nodes"]) for record in answer.of_type("record")), None),
            units=summary["units"],
            missing=summary["missing"],
            unconfirmed=summary["unconfirmed"],
            conflicts=[conflict["unit"] for conflict in summary["conflicts"]],
            rejected={Path(item["file"]).name: item["reason"] for item in summary["rejected"]},
        )

    def plan(self) -> bytes:
        return (self.path / "plan.json").read_bytes()

    def unit(self, unit: int) -> bytes:
        return unit_path(self.path, unit).read_bytes()

    def set_aside(self, name: str) -> None:
        (self.path / "rejected").mkdir(exist_ok=True)
        (self.path / "results" / name).replace(self.path / "rejected" / name)

    def write_result(self, result: ResultFile) -> None:
        """Writes under a hidden name, syncs and renames, as `plyforge work` does."""
        if not re.fullmatch(r"\d+-[0-9a-f]+\.json", result.name):
            raise ClusterError(f"a worker sent a result named {result.name!r}")
        results = self.path / "results"
        results.mkdir(exist_ok=True)
        hidden = results / f".{uuid.uuid4().hex}"
        try:
            with hidden.open("xb") as file:
                file.write(result.content)
                file.flush()
                os.fsync(file.fileno())
            hidden.replace(results / result.name)
        finally:
            hidden.unlink(missing_ok=True)
        # Windows and some network file systems cannot sync a folder.
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            handle = os.open(results, os.O_RDONLY)
            stack.callback(os.close, handle)
            os.fsync(handle)
