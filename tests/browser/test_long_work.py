"""Work that takes long moves to a background job, which shows progress and can be cancelled."""

import json

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

from driving import new_page, settle
from support import cohort_of

TRIPLES = json.dumps({"kind": "published", "max_size": 3, "min_share": 0.001})


@pytest.fixture
def slow_page(server, page):
    flags = np.random.default_rng(0).random((22, 20_000)) < 0.4
    columns = {f"c{index}": flag for index, flag in enumerate(flags[1:])}
    dataset = server.workspace.datasets.add_table(
        "Slow", cohort_of({**columns, "outcome": flags[0]}).table
    )
    server.sign_in(page)
    page.goto(f"{server.url}/?dataset={dataset.id}&method={TRIPLES}")
    expect(page.locator("#job-label")).to_contain_text("Testing on held-out patients")
    return page


def jobs(server):
    children = psutil.Process(server.process.pid).children()
    return [c for c in children if c.status() != "zombie" and "spawn_main" in str(c.cmdline())]


def test_long_work_shows_progress_and_finishes(slow_page):
    expect(slow_page.locator("#job-bar")).not_to_have_attribute("value", "0")
    settle(slow_page)
    expect(slow_page.locator("main")).to_contain_text("no better than chance")


def test_long_work_can_be_cancelled(server, slow_page):
    expect(slow_page.locator("#job-bar")).not_to_have_attribute("value", "0")
    assert jobs(server)
    with slow_page.expect_response(
        lambda reply: "job-cancel.id" in (reply.request.post_data or "")
    ):
        slow_page.get_by_role("button", name="Cancel").click()
    expect(slow_page.locator("h1")).to_contain_text("Cancelled")
    assert not jobs(server)


def test_a_lost_server_is_reported(server, browser):
    page = new_page(browser, [])
    server.open(page)
    page.context.set_offline(True)
    page.get_by_role("link", name="Subgroups").click()
    expect(page.locator("#toast")).to_contain_text("cannot be reached")
    page.context.close()
