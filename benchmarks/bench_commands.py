"""Each command in a fresh process, from a CSV file with 40 conditions to CSV output, at 20%
capacity. Commands keep no cache, so every run is cold."""

import tempfile
from collections.abc import Iterator
from multiprocessing import get_context
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
from harness import Result, duration, population, run_process, within

SIZES = (1_000, 100_000, 1_000_000)
SELECT = "select --capacity 20% --method"
COMMANDS = (
    "rules",
    "rules --max-size 3",
    "validate --scores risk_score,age",
    *(f"{SELECT} {method}" for method in ("published", "optimised", "logistic", "boosted")),
    "effect --treated condition_00",
    "providers --provider practice --adjust age",
)


def run() -> Iterator[Result]:
    yield within(
        "`--help`", min(run_process(["-m", "impactibility", "--help"])[0] for _ in range(3)), 0.5
    )
    with tempfile.TemporaryDirectory() as folder:
        files = [written(Path(folder, f"{size}.csv"), size) for size in SIZES]
        for command in COMMANDS:
            times = (duration(run_command(command, file)[0]) for file in files)
            yield Result(f"`{command}` at 1,000; 100,000; 1M", "; ".join(times))
        largest = written(Path(folder, "largest.parquet"), 10_000_000)
        seconds, memory, printed = run_command(f"{SELECT} published", largest)
        assert printed.count("\n") == 2_000_001
        yield Result(
            "10M × 40 from Parquet to a list of 2M enrolled",
            f"{duration(seconds)}, {memory:.1f} GB",
            "under 60 s and 4 GB",
            seconds < 60 and memory < 4,
        )


def run_command(command: str, file: Path) -> tuple[float, float, str]:
    options = ["--outcome", "admitted", "--format", "csv"]
    return run_process(["-m", "impactibility", *command.split(), file, *options])


def written(path: Path, size: int) -> Path:
    # In another process, since a child's peak memory starts from its parent's.
    with get_context("spawn").Pool(1) as pool:
        pool.apply(write, (path, size))
    return path


def write(path: Path, size: int) -> None:
    frame = population(size, 40).frame.sample(frac=1, random_state=0)
    frame = frame.astype({name: "int8" for name in frame if frame[name].dtype.kind == "b"})
    if path.suffix == ".csv":
        pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), path)
    else:
        frame.to_parquet(path, index=False)
