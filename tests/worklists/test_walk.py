"""Every page, callback and route, as each role and signed out. New ones are found by themselves.

An owner first follows the links. Each other person then opens the same addresses, and replays every
callback with the values from the owner's pages, as someone might who had seen them.
"""

import re
from copy import deepcopy
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import pytest
from calling import in_process, nodes
from casework_support import Team
from worklists.leaks import gives_away, rows_in, text_of

from impactibility.app import create_app
from impactibility.pages._gate import OPEN_CALLBACKS
from impactibility.workspace.accounts import Role
from impactibility.workspace.worklist import Filter

# Each has 9 patients, of whom 7 were admitted.
SMALL_GROUPS, SMALL = ("Rareitis", "Tinyplace"), (9, 7)
PATIENT = re.compile(r"PT-\d+|Surname-\d+|Note-about|\bP\d{8}\b")
REFUSED = re.compile(r"This needs the .* role|Sign in to")
PEOPLE = [None, *Role]


def population():
    rng = np.random.default_rng(0)
    place = np.arange(400)
    frame = pd.DataFrame(
        {
            "patient_id": [f"PT-{number:03}" for number in place],
            "name": [f"Surname-{number:03}" for number in place],
            "Rareitis": place < 9,
            **{name: rng.random(400) < 0.4 for name in ("CKD", "COPD", "AF")},
            "age": rng.integers(65, 95, 400),
            "practice": np.where(place >= 391, "Tinyplace", rng.choice([*"ABCD"], 400)),
            "risk_score": rng.random(400),
        }
    )
    frame["admitted"] = rng.random(400) < 0.15 + 0.25 * frame.CKD + 0.1 * frame.COPD
    frame.loc[[*range(9), *range(391, 400)], "admitted"] = ([True] * 7 + [False] * 2) * 2
    return frame.set_index("patient_id")


class Walk:
    def __init__(self, folder):
        team = Team(folder)
        self.dataset = team.freeze("Hush-policy", frame=population(), capacity="80", holdback=0.2)
        self.dataset = self.dataset.policy.dataset
        team.refresh(population().drop(columns="admitted"), "Hush-policy")
        users = {role: team.hire(f"Hush-{role.name}", role) for role in Role}
        work, cases = team.work(name="Hush-policy"), team.cases(Filter(), name="Hush-policy")
        self.own = cases[-5:]
        work.assign(self.own.id.tolist(), [users[Role.CASE_MANAGER]], seen=10**9)
        work.add_note(case := int(cases.id.iloc[0]), "Note-about someone else's patient")
        self.app = create_app(team.workspace)
        self.site = self.app.server.extensions["site"]
        self.drawn = self._follow_links(case)

    def tab(self, role):
        tab = in_process(self.app)
        return tab.sign_in(f"Hush-{role.name}") if role else tab

    def _follow_links(self, case):
        """The props at each address: each page on both datasets, and each kind of link once."""
        tab, drawn, kinds = self.tab(Role.OWNER), {}, set()
        paths = [page.path for page in self.site.pages.values()]
        pending = [f"{path}?dataset={name}" for name in (self.dataset, "demo") for path in paths]
        for url in pending:
            query = dict(parse_qsl((parts := urlsplit(url)).query))
            shown = (query.get(name) for name in ("dataset", "show", "tab"))
            kind = (parts.path, *sorted(query), *shown)
            if parts.path in paths and kind not in kinds:
                kinds.add(kind)
                reply = tab.open(url)
                if "card-open" in tab.props:
                    tab.act("card-open", "data", {"case": case})
                drawn[url] = tab.props
                if query.get("dataset") == self.dataset:
                    pending += [node["href"] for node in nodes(reply) if node.get("href")]
        return drawn

    def replies(self, role):
        """Yields what was asked for, the access it declares, and the reply."""
        tab = self.tab(role)
        by_path = {page.path: page for page in self.site.pages.values()}
        for url in self.drawn:
            yield url, by_path[urlsplit(url).path], tab.open(url)
        for endpoint, access in self.site.routes.items():
            methods, _, rule = endpoint.rpartition(" ")
            for method in methods.split():
                url = f"{re.sub('<[^>]+>', '1', rule)}?dataset={self.dataset}"
                reply = tab.send(method, url)
                yield f"{method} {url}", access, {"text": reply.text}
        # Callbacks come last, since some change what the pages show.
        for callback in (each for each in tab.callbacks if each["output"] not in OPEN_CALLBACKS):
            yield from self._replays(tab, callback, role)

    def _replays(self, tab, callback, role):
        access, tried = self.site.callbacks[callback["output"]], set()
        needed = [each["id"] for each in callback["inputs"]]
        on_page = [(url, props) for url, props in self.drawn.items() if _has(tab, props, needed)]
        anywhere = {"_pages_location": {"search": f"?dataset={self.dataset}"}}
        # Those who may see everything need only show that the callback lets them in.
        for url, props in (on_page or [("no page", anywhere)])[: 1 if _sees_all(role) else None]:
            kind = urlsplit(url).path, "dataset=demo" in url
            for trigger in callback["inputs"] if kind not in tried else ():
                tab.props = deepcopy(props)
                name = next(iter(tab.matching(trigger["id"])), trigger["id"])
                if (prop := trigger["property"]) == "getRowsRequest":
                    tab.props.setdefault(name, {})[prop] = {"startRow": 0}
                elif prop.startswith("n_"):
                    tab.props.setdefault(name, {})[prop] = 1
                asked = f"{name}.{prop} on {url}"
                yield asked, access, tab.call(callback, {"id": name, "property": prop})
            tried.add(kind)


def _has(tab, props, ids):
    tab.props = props
    return any(map(tab.matching, ids))


def _sees_all(role):
    return role is not None and role >= Role.ANALYST


def small_counts(reply):
    rows = rows_in(reply)
    return [row for row in rows if any(gives_away(row, name, *SMALL) for name in SMALL_GROUPS)]


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    return Walk(tmp_path_factory.mktemp("walk"))


def test_every_callback_and_route_declares_a_role(walk):
    served = {name for name, entry in walk.app.callback_map.items() if "callback" in entry}
    assert served - set(walk.site.callbacks) == OPEN_CALLBACKS
    visitor = walk.tab(None)
    for rule in walk.app.server.url_map.iter_rules():
        if "GET" in rule.methods:
            text = visitor.send("GET", re.sub("<[^>]+>", "1", rule.rule)).text
            assert "Hush-" not in text and not PATIENT.search(text)


def test_the_walk_would_notice_a_leak(walk):
    analyst = walk.tab(Role.ANALYST)
    for path in ("/subgroups", "/equity"):
        assert small_counts(analyst.open(f"{path}?dataset={walk.dataset}")), path
    analyst.open("/worklists")
    assert PATIENT.search(text_of(analyst.act("worklist-xlsx")))


@pytest.mark.parametrize("role", PEOPLE, ids=lambda role: role.title if role else "Signed out")
def test_nothing_reaches_anyone_without_the_right(walk, role):
    own = {*walk.own.index, *walk.own.name} if role is Role.CASE_MANAGER else set()
    faults, seen = [], set()
    for asked, access, reply in walk.replies(role):
        text = text_of(reply)
        on_demo = "dataset=demo" in asked
        allowed = role >= access.role if role else on_demo and not access.signed_in
        if not allowed and not REFUSED.search(text):
            faults.append(f"{asked} was not refused")
        if not _sees_all(role):
            seen |= (patients := set(PATIENT.findall(text)))
            shown = {each for each in patients - own if role or not re.match(r"P\d", each)}
            faults += [f"{asked} shows {sorted(shown)[:3]}"] if shown else []
            faults += [f"{asked} gives away {str(row)[:300]}" for row in small_counts(reply)[:1]]
        if role is None and re.search("Hush-|Last year|Rareitis", text):
            faults.append(f"{asked} names something real")
    assert not faults, "\n".join(faults)
    assert own <= seen
