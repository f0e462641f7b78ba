"""Files in which it is unclear which columns were known in time to predict from.

A trial's or a registry's file holds follow-up under names such as BLEED or MI30. Only its owner
can say where that begins: the Data page asks, and commands stop until they are told.
"""

from itertools import groupby
from math import comb

from impactibility.analytics.wording import listed
from impactibility.records import roles
from impactibility.records.mapping import Mapping, Reading

NO_COLUMN = "none"
_UNHINTED, _BLOCKS, _BY_CHANCE = 3, 3, 0.002


def doubt_about_periods(mapping: Mapping) -> str:
    """Why some of the predictors may be follow-up, or "" where nothing suggests it.

    One block of outcomes is no sign, wherever it stands. Nor are scattered ones whose names say
    what they are, unless they crowd the end of the file as they do in the order of time.
    """
    columns = [r for r in mapping.columns if _is_later(r) or _may_be_later(r)]
    later = [r for r in columns if _is_later(r)]
    blocks = sum(is_later for is_later, _ in groupby(columns, _is_later))
    unhinted = [r for r in later if r.role != "outcome" and not roles.hints_at_follow_up(r.name)]
    if not ((blocks > 1 and len(unhinted) >= _UNHINTED) or _in_order_of_time(columns, blocks)):
        return ""
    among = [r.name for r in columns[columns.index(later[0]) :] if not _is_later(r)]
    return (
        f"Follow-up columns ({listed([r.name for r in later], most=3)}) are mixed with columns "
        f"that would be used to predict ({listed(among, most=3)}). Some of those, or of the ones "
        "before them, may also have been recorded after the date of prediction."
    )


def with_follow_up_from(mapping: Mapping, name: str) -> Mapping:
    """What describes a patient from this column on is follow-up. `NO_COLUMN` changes nothing."""
    if name.casefold() == NO_COLUMN:
        return mapping
    later = mapping.columns[mapping.columns.index(mapping.reading(name)) :]
    names = {reading.name for reading in later if reading.predicts or reading.role == "attribute"}
    return mapping.with_each(lambda r: r.with_role("follow_up") if r.name in names else r)


def _is_later(reading: Reading) -> bool:
    death = roles.is_death(reading.name) and not roles.year_in(reading.name)
    return reading.role in ("outcome", "follow_up") or (death and not reading.predicts)


def _may_be_later(reading: Reading) -> bool:
    return reading.predicts and reading.role != "score" and not roles.is_history(reading.name)


def _in_order_of_time(columns: list[Reading], blocks: int) -> bool:
    names = [reading.name.casefold() for reading in columns]
    if blocks < _BLOCKS or names == sorted(names):
        return False
    later = [at for at, reading in enumerate(columns) if _is_later(reading)]
    # The chance that, in no order, every one of them would stand this near the end.
    return comb(len(columns) - later[0], len(later)) / comb(len(columns), len(later)) < _BY_CHANCE
