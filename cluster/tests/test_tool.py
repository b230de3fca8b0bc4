import sysconfig
from pathlib import Path

from plyforge_cluster.tool import located


def test_a_program_that_pip_installed_is_found_without_path(monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    assert Path(located("plyforge-cluster")).parent == Path(sysconfig.get_path("scripts"))
    assert located("no-such-program") == "no-such-program"
