"""Makes the archive for those who have no Python, from the binary and the licences of a wheel for this machine."""

import platform
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMPLETIONS = {
    "bash": "plyforge.bash",
    "zsh": "_plyforge",
    "fish": "plyforge.fish",
    "powershell": "_plyforge.ps1",
    "elvish": "plyforge.elv",
}


def fill(folder: Path, wheel: Path) -> None:
    with zipfile.ZipFile(wheel) as contents:
        for member in contents.namelist():
            if Path(member).parent.name in ("scripts", "licenses"):
                (folder / Path(member).name).write_bytes(contents.read(member))
    [binary] = folder.glob("plyforge*")
    binary.chmod(0o755)

    (folder / "completions").mkdir()
    for shell, name in COMPLETIONS.items():
        (folder / "completions" / name).write_bytes(subprocess.check_output([binary, "completions", shell]))
    subprocess.run([binary, "man", "--dir", folder / "man"], check=True)
    shutil.copy(ROOT / "README.md", folder)
    for name in ("docs", "suites"):
        shutil.copytree(ROOT / name, folder / name)


def main(wheel: Path, out: Path) -> None:
    version = wheel.name.split("-")[1]
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
    name = f"plyforge-{version}-{system}-{platform.machine().lower()}"
    with tempfile.TemporaryDirectory() as staging:
        folder = Path(staging, name)
        folder.mkdir()
        fill(folder, wheel)
        shutil.make_archive(str(out / name), "zip" if system == "windows" else "gztar", staging, name)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
