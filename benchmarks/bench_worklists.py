"""A policy with 100,000 places among 250,000 simulated patients, each with a name and 20
conditions, shared between 25 case managers. Requests are those a browser sends, to a real server on
loopback, and are timed until the reply is read; drawing it is not included. An analyst's list holds
all 100,000. Each figure is the 95th percentile of 60 requests with seeded, random choices, and
includes writing its audit entry to disk. A month later, 2% of condition flags differ."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from time import perf_counter

import numpy as np
import requests
from harness import Result, population, run_process, within

from impactibility.analytics.table import Column, PatientTable
from impactibility.workspace.accounts import Role, User
from impactibility.workspace.analysis import Analysis
from impactibility.workspace.casework import Casework
from impactibility.workspace.policies import Policies, Policy
from impactibility.workspace.scenario import Scenario
from impactibility.workspace.worklist import SORTABLE, Filter, Worklist
from impactibility.workspace.workspace import Workspace

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from calling import Tab, over_http
from driving import PASSWORD, serving

PLACES, PATIENTS, MANAGERS, REQUESTS = 100_000, 250_000, 25, 60
LIMIT = 0.2


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        workspace, table = Workspace(Path(folder, "workspace")), named(population(PATIENTS, 20))
        analyst = workspace.accounts.create("Analyst", PASSWORD, Role.ANALYST)
        dataset = workspace.datasets.add_table("January", table)
        scenario = Scenario(dataset=dataset.id, capacity=str(PLACES))
        policy = Policy.of(Analysis.stored(workspace.datasets, workspace.cache, scenario))
        Policies(workspace.database).freeze("Large", policy, analyst)
        yield command(
            "First `refresh --apply`", workspace, "refresh", "Large", dataset.id, "--apply"
        )
        yield share_out(workspace, analyst)
        with serving(folder) as server:
            for name, who in (("Analyst", "Analyst"), ("Manager 0", "Case manager")):
                yield from use(over_http(server.url, requests.Session()).sign_in(name), who)
        later = workspace.datasets.add_table("February", a_month_later(table)).id
        applying = ("refresh", "Large", later, "--apply", "--accept-warnings")
        yield command("Next month's `refresh --apply`", workspace, *applying)
        yield command("`worklist` as CSV", workspace, "worklist", "Large")


def named(table: PatientTable) -> PatientTable:
    names = (
        "Forename" + table.frame.patient_id.str[-3:] + " Surname" + table.frame.patient_id.str[-5:]
    )
    columns = (*table.columns, Column(name="name", role="detail"))
    return PatientTable(table.frame.assign(name=names), columns)


def a_month_later(table: PatientTable) -> PatientTable:
    rng = np.random.default_rng(1)
    flipped = {n: table.frame[n] ^ (rng.random(PATIENTS) < 0.02) for n in table.named("condition")}
    return replace(table, frame=table.frame.assign(**flipped))


def command(what: str, workspace: Workspace, *arguments: str) -> Result:
    options = ("--workspace", workspace.root, "--format", "csv")
    return within(what, run_process(["-m", "impactibility", *arguments, *options])[0])


def share_out(workspace: Workspace, analyst: User) -> Result:
    hire = workspace.accounts.create
    hire("Owner", PASSWORD, Role.OWNER)
    team = [hire(f"Manager {number}", PASSWORD, Role.CASE_MANAGER) for number in range(MANAGERS)]
    lists = Worklist(workspace.database, Policies(workspace.database).named("Large"), analyst)
    started = perf_counter()
    done = Casework(lists).assign(Filter(), team, seen=lists.latest_change())
    assert done.changed == PLACES
    return within("Assigning every case", perf_counter() - started)


def use(tab: Tab, who: str) -> Iterator[Result]:
    chance = Random(0)

    def rows(search: str = "", **request: object) -> dict:
        tab.act("worklist-grid", "getRowsRequest", request, worklist_search=search)
        return tab.props["worklist-grid"]["getRowsResponse"]

    def any_page(**request: object) -> None:
        assert rows(startRow=chance.randrange(0, total, 100), **request)["rowData"]

    def sorted_page() -> None:
        order = {"colId": chance.choice(SORTABLE), "sort": chance.choice(["asc", "desc"])}
        any_page(sortModel=[order])

    def search() -> None:
        patient = chance.choice(listed)
        assert rows(chance.choice([patient["patient_id"], patient["name"], "surname1"]))["rowCount"]

    def open_card() -> None:
        tab.act("card-open", "data", {"case": listed.pop()["id"]})

    def save(status: str) -> Callable[[], None]:
        def saved() -> None:
            assert "Saved for 1 patient" in str(tab.act("card-save-status", card_status=status))

        return saved

    yield slowest(f"{who}: the Worklists page", lambda: tab.open("/worklists"))
    total = rows()["rowCount"]
    listed = [
        row for start in range(0, 3 * REQUESTS, 100) for row in rows(startRow=start)["rowData"]
    ]
    yield slowest(f"{who}: any page of {total:,} cases", any_page)
    yield slowest(f"{who}: any page, sorted by any column", sorted_page)
    yield slowest(f"{who}: search", search)
    yield slowest(f"{who}: open a card", open_card)
    yield slowest(f"{who}: status to enrolled", save("enrolled"), before=open_card)
    yield slowest(f"{who}: status to declined, with refill", save("declined"), before=open_card)


def slowest(
    what: str, request: Callable[[], object], before: Callable[[], None] = lambda: None
) -> Result:
    seconds = []
    for _ in range(REQUESTS):
        before()
        started = perf_counter()
        request()
        seconds.append(perf_counter() - started)
    return within(what, float(np.quantile(seconds, 0.95)), LIMIT)
