"""Scenario URLs: they round-trip, and a damaged one gets a message and never a crash."""

import json
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from impactibility.analytics.errors import InputError
from impactibility.workspace.scenario import Scenario

PATHS = [
    *Scenario.model_fields,
    *("method.kind", "method.min_share", "method.max_size", "selection.criteria"),
    *("selection.conditions", "costs.effect", "tie_break.seed", "capacity.amount", "a.b.c"),
]
words = st.sampled_from(["kind", "column", "test", "value", "published", "optimised", ">=", "20%"])
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | words | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)


def test_a_scenario_survives_its_url():
    scenario = (
        Scenario()
        .with_setting("capacity", "sensitivity:33.3%")
        .with_setting("method.min_share", 0.005)
        .with_setting("comparator", {"kind": "imported", "column": "Łukasz & co"})
        .with_setting("selection.criteria", [{"column": "sex", "test": "in", "value": ["1", "F"]}])
    )
    assert Scenario.from_query(scenario.to_query()) == scenario
    assert Scenario().to_query() == {"dataset": "demo"}


@settings(max_examples=400)
@given(st.sampled_from(PATHS), anything)
def test_any_setting_is_refused_or_round_trips(path, value):
    with suppress(InputError):
        Scenario.from_query({path: json.dumps(value)})
    try:
        scenario = Scenario().with_setting(path, value)
    except InputError:
        return
    again = Scenario.from_query(scenario.to_query())
    assert again.to_query() == scenario.to_query()
