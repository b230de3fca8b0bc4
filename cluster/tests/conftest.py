"""Every test runs the real command on a real cluster of processes, on 127.0.0.1 only."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PLYFORGE = os.environ.get("PLYFORGE", str(HERE.parents[1] / "target/debug/plyforge"))


class Run:
    """A plan for perft(5) in six units, and the means to make its units go wrong."""

    def __init__(self, scratch):
        self.plyforge = PLYFORGE
        self.folder = scratch / "plan"
        self.faults = scratch / "faults"
        self.faults.mkdir()
        self.addresses = scratch / "addresses"
        self.addresses.touch()
        self.started = []
        self.environment = os.environ | {
            "PYTHONPATH": os.pathsep.join([str(HERE / "guard"), str(HERE.parent / "src")]),
            "ADDRESS_LOG": str(self.addresses),
            "FAULTS": str(self.faults),
            "PLYFORGE": PLYFORGE,
            "DASK_TEMPORARY_DIRECTORY": str(scratch),
        }
        self.tool("split", "--depth=5", "--units=6", "--dir", self.folder)

    def tool(self, *words):
        subprocess.run([PLYFORGE, *words], check=True, capture_output=True)

    def python(self, *words):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.started.append(subprocess.Popen([sys.executable, *words], env=self.environment, text=True, **pipes))
        return self.started[-1]

    def start(self, *words):
        binaries = ["--plyforge", PLYFORGE, "--worker-plyforge", HERE / "faulty_plyforge.sh"]
        return self.python("-m", "plyforge_cluster", self.folder, *binaries, *words)

    def finish(self, *words, status=0):
        driver = self.start(*words)
        stdout, stderr = driver.communicate(timeout=240)
        assert driver.returncode == status, stderr
        return stdout, stderr

    def plant(self, *faults):
        for fault in faults:
            (self.faults / fault).touch()

    def calls(self):
        return [line.split() for line in (self.faults / "calls").read_text().splitlines()]

    def units_called(self):
        return sorted(int(call[3]) for call in self.calls())

    def results(self):
        return sorted(self.folder.glob("results/*.json"))


@pytest.fixture
def run(tmp_path):
    run = Run(tmp_path)
    yield run
    for process in run.started:
        process.kill()
        process.wait()
    assert [line for line in run.addresses.read_text().splitlines() if not line.endswith(" 127.0.0.1")] == []
