"""The Models and Providers pages that need routine records or provider files, timed as the
dashboard's other pages are. Sizes are simulated people, of whom the falls study keeps about 6%. A
provider network has a clinician for each 100 patients. A study's first cold visit builds its
cohort from the records, and so does that of Other data, for the year before."""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from bench_dashboard import chromium, new_page, serving, visit
from harness import Result, duration, within

from impactibility.records.provider_demo import INSTRUMENT, simulate_network
from impactibility.records.simulate import simulate
from impactibility.workspace.datasets import Datasets
from impactibility.workspace.provider_data import add_provider_files
from impactibility.workspace.studies import records_folder

SIZES = (1_225, 100_000, 1_000_000)
ON_RECORDS = (
    *(f"/models/{page}?study=prism" for page in ("prism", "pyramid", "elsewhere")),
    "/models/falls?study=falls",
)
ON_NETWORKS = tuple(
    f"/providers/{page}" for page in ("effectiveness", "efficiency", "both", "care-scorecard")
)


def run() -> Iterator[Result]:
    times, silences = defaultdict(list), []
    with chromium() as browser, tempfile.TemporaryDirectory() as folder, serving(folder) as server:
        page, datasets = new_page(browser, []), server.workspace.datasets
        server.sign_in(page)
        for size in SIZES:
            records, network = _records(datasets, size), _network(datasets, size)
            for path in (*ON_RECORDS, *ON_NETWORKS):
                url = path + (
                    f"&dataset={records}" if path in ON_RECORDS else f"?dataset={network}"
                )
                (cold, *warm), silent = zip(*(visit(page, url) for _ in range(4)), strict=True)
                times[path].append((cold, float(np.median(warm))))
                silences.append((max(silent), path, size))
                print(size, path, times[path][-1], max(silent), file=sys.stderr)
    for path, each in times.items():
        measured = "; ".join(f"{duration(cold)} / {duration(warm)}" for cold, warm in each)
        what = f"`{path}` cold / warm at 1,225; 100,000; 1M"
        yield Result(what, measured, "warm under 500 ms", each[-1][1] < 0.5)
    longest, path, size = max(silences)
    yield within(f"The longest silence (`{path}` at {size:,})", longest, 1)


def _records(datasets: Datasets, people: int) -> str:
    with datasets.creating("Simulated", kind="records") as (dataset, folder):
        simulate(records_folder(folder), people)
    return dataset.id


def _network(datasets: Datasets, patients: int) -> str:
    network = simulate_network(patients // 100)
    with tempfile.TemporaryDirectory() as folder:
        for name in ("questionnaires", "visits", "eligibility"):
            getattr(network, name).astype({"patient_id": "str"}).to_parquet(
                Path(folder, f"{name}.parquet"), index=False
            )
        files = list(Path(folder).iterdir())
        return add_provider_files(datasets, "Network", files, instrument=INSTRUMENT).id
