"""Parquet between plyforge and the data frame libraries."""

import json
import os
import re
import runpy
import shlex
import subprocess
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

BINARY = os.environ["PLYFORGE"]
ROOT = Path(__file__).parents[2]
ENGINE = f"--engine {shlex.quote(shlex.quote(BINARY) + ' uci')}"
GAMES = """[WhiteElo "1500"] 1. f3 {[%eval -0.5] [%clk 0:03:00]} e5 2. g4 {[%eval -9]} Qh4# 0-1
[WhiteElo "2100"] 1. e4 e5 2. Nf3 Nc6 1-0
[WhiteElo "2200"] 1. Nf3 Nc6 2. e4 e5 1/2-1/2
"""
COUNT = pl.Decimal(38, 0)
WORDS = pl.List(pl.String)
PREPARED = {
    "score": ["score mates.epd -d 2 --format json -o a.json"],
    "split": ["split -d 4 --ply 2 --dir plan"],
    "work": ["split -d 4 --ply 2 --dir plan", "work plan"],
}


def plyforge(line: str) -> str:
    run = subprocess.run([BINARY, *shlex.split(line)], capture_output=True, text=True, check=False)
    assert run.returncode <= 1, run.stderr
    return run.stdout


@pytest.fixture(autouse=True)
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("games.pgn").write_text(GAMES)
    Path("mates.epd").write_text("6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8#; dm 1;\n")
    Path("counts.epd").write_text("startpos ;D2 400\n")


@pytest.mark.parametrize(
    ("needs", "line", "types"),
    [
        ("", "perft -d 2 --divide --stats", {"depth": pl.Int64, "nodes": COUNT, "captures": COUNT}),
        ("", "verify counts.epd", {"line": pl.Int64, "expected": COUNT}),
        ("", f"verify counts.epd {ENGINE}", {"nodes": COUNT}),
        ("", f"bisect -d 2 {ENGINE}", {"path": WORDS}),
        ("", "generate counts.epd -d 2", {"nodes": COUNT}),
        ("", "estimate -d 9 --samples 1000", {"estimate": pl.Float64}),
        ("", "lint games.pgn --keep all", {"WhiteElo": pl.Int64}),
        ("", "analyze games.pgn --pgn-positions all", {"clock": pl.Float64, "double_check": pl.Boolean}),
        ("", "analyze games.pgn -d 1", {"cp": pl.Int64, "pv": WORDS}),
        ("", "mate mates.epd --max-moves 1", {"mate": pl.Int64, "keys": WORDS}),
        ("", "score mates.epd -d 2", {"cp": pl.Int64, "mate": pl.Int64, "seconds": pl.Float64}),
        ("score", "compare a.json a.json", {"solved_interval": pl.List(pl.Float64)}),
        ("", "split -d 4 --ply 2 --dir plan", {"paths": COUNT}),
        ("split", "work plan", {"conflict": pl.Boolean}),
        ("work", "merge plan", {"nodes": COUNT}),
        ("", "bench --backend cpu --size tiny --runs 1", {"median_seconds": pl.Float64}),
        ("", "devices", {}),
    ],
)
def test_every_command_gives_typed_columns(needs: str, line: str, types: dict[str, pl.DataType]) -> None:
    for earlier in PREPARED.get(needs, []):
        plyforge(earlier)
    plyforge(f"{line} --format parquet -o out.parquet")
    frame = pl.read_parquet("out.parquet")
    assert {name: frame.schema[name] for name in types} == types
    assert pd.read_parquet("out.parquet").shape == frame.shape
    for column in frame.select(pl.col(pl.String)).iter_columns():
        texts = column.drop_nulls()
        is_number = texts.str.contains(r"^(-?[0-9.]+|true|false)$").all()
        assert texts.is_empty() or not is_number, f"{column.name} has no type"


@pytest.mark.parametrize("compression", ["zstd", "snappy", "gzip"])
@pytest.mark.parametrize("library", ["polars", "pandas"])
def test_kept_columns_come_back_as_they_went_in(library: str, compression: str) -> None:
    frame = pl.DataFrame(
        {
            "pos": ["startpos"] * 3,
            "number": [1, None, -3],
            "share": [0.1, 2.5, None],
            "flag": [True, None, False],
            "tags": [["a b", None], [], None],
            "when": pl.Series([0, 1_700_000_000_123_456, None]).cast(pl.Datetime("us", "UTC")),
            "day": pl.Series([-1, 19_782, None]).cast(pl.Date),
        }
    )
    if library == "polars":
        frame.write_parquet("in.parquet", compression=compression)
    else:
        frame.to_pandas(use_pyarrow_extension_array=True).to_parquet("in.parquet", compression=compression)
    plyforge("analyze in.parquet --columns fen=pos --keep all --format parquet -o out.parquet")
    assert pl.read_parquet("out.parquet").select(frame.columns).equals(frame)


def test_the_recipes_of_the_manual() -> None:
    page = (ROOT / "docs/recipes.md").read_text()
    for line in re.findall(r"^plyforge (analyze [^#\n]*)", page, re.MULTILINE):
        plyforge(line)
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    Path("recipes.py").write_text("".join(blocks))
    names = runpy.run_path("recipes.py")
    # The two strong players' games have ten positions, and the same first and last.
    assert json.loads(plyforge("lint distinct.parquet --format json").splitlines()[-1])["records"] == 8
    assert names["first_moves"].shape == (3, 3)
    assert names["mistakes"]["played"].to_list() == ["g2g4"]
