"""Asking the plyforge binary, which alone knows chess and checksums."""

import json
import shutil
import subprocess
import sysconfig
from collections.abc import Sequence
from typing import Any

BAD_INPUT = 2
UNTRUSTED = 3
INTERRUPTED = 130


class ClusterError(Exception):
    """The run cannot go on. `status` is an exit status as plyforge gives them."""

    def __init__(self, message: str, status: int = BAD_INPUT) -> None:
        super().__init__(message, status)
        self.message = message
        self.status = status

    def __str__(self) -> str:
        return self.message


def located(program: str) -> str:
    """As PATH has it, or else as pip put it beside this package: a worker's environment is often not activated."""
    return shutil.which(program) or shutil.which(program, path=sysconfig.get_path("scripts")) or program


class Answer:
    """What a command says with `--format json`."""

    def __init__(self, command: Sequence[str]) -> None:
        try:
            done = subprocess.run(
                [located(command[0]), *command[1:], "--format", "json"],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=False,
            )
            self.objects: list[dict[str, Any]] = [json.loads(line) for line in done.stdout.splitlines()]
        except (OSError, ValueError) as error:
            raise ClusterError(f"cannot run {command[0]} as plyforge: {error}") from error
        self.status = done.returncode
        self.stderr = done.stderr.decode(errors="replace")

    def of_type(self, kind: str) -> list[dict[str, Any]]:
        return [item for item in self.objects if item["type"] == kind]

    def failure(self) -> ClusterError:
        lines = self.stderr.splitlines()
        errors = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
        message = "; ".join(errors or lines[-1:]) or f"plyforge ended with status {self.status}"
        return ClusterError(message, UNTRUSTED if self.status == UNTRUSTED else BAD_INPUT)
