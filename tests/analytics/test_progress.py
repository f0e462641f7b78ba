"""What listeners hear of long work."""

import pytest

from impactibility.analytics.progress import announce, listening, track


def work():
    for _ in track(range(3), "outer"):
        for _ in track(range(2), "inner"):
            pass
    announce("after", seconds=1)


def test_after_its_first_lap_a_loop_speaks_for_the_work_inside_it():
    heard = []
    with listening(lambda step: heard.append(f"{step.label} {step.done}")):
        work()
    first_lap, later = ["outer 0", "inner 0", "inner 1"], ["outer 1"] * 3 + ["outer 2"] * 3
    assert heard == [*first_lap, *later, "after 0"]


def test_an_outer_listener_can_still_stop_the_work():
    def stop(step):
        raise InterruptedError(step.label)

    with listening(stop), listening(lambda step: None), pytest.raises(InterruptedError):
        work()
