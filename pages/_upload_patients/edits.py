"""The user's changes to a proposed mapping. They live in the URL, so Back undoes one.

Columns and values are named by position, which keeps what a file holds out of the URL.
"""

from collections.abc import Mapping as Options
from typing import get_args

from impactibility.records.cells import Coding
from impactibility.records.findings import Finding
from impactibility.records.mapping import KIND_OF_ROLE, Kind, Mapping, Reading, Use
from impactibility.records.periods import with_follow_up_from

ROLES: dict[Use, str] = {
    "condition": "Condition",
    "outcome": "Outcome",
    "score": "Risk score",
    "attribute": "Attribute",
    "follow_up": "Follow-up",
    "detail": "Personal detail",
    "ignore": "Leave out",
}


def with_roles(mapping: Mapping, options: Options[str, str]) -> Mapping:
    """Every change but those to codings, which need the values that a column turns out to have."""
    names = {str(at): name for at, name in enumerate(mapping.names)}
    if later := names.get(options.get("later", "")):
        mapping = with_follow_up_from(mapping, later)
    columns = [_edited(reading, at, options) for at, reading in enumerate(mapping.columns)]
    mapping = mapping.changed(columns=tuple(columns))
    if options.get("pair") in ("1", "2"):
        mapping = mapping.with_each(lambda reading: reading.with_pair_read_as(options["pair"]))
    if options.get("keep") in ("first", "last"):
        mapping = mapping.changed(keep=options["keep"])
    return mapping.changed(order_by=names.get(options["order"])) if "order" in options else mapping


def given_a_role(mapping: Mapping, options: Options[str, str]) -> list[str]:
    return [name for at, name in enumerate(mapping.names) if f"role{at}" in options]


def with_codings(mapping: Mapping, findings: list[Finding], options: Options[str, str]) -> Mapping:
    def recoded(at: int, reading: Reading, finding: Finding) -> Reading:
        if reading.kind != "yes_no" or not {f"yes{at}", f"empty{at}"} & set(options):
            return reading
        usual = reading.coding or Coding(yes=(), no=())
        words = [level.spelling for level in finding.levels]
        yes = usual.yes
        if (ticked := options.get(f"yes{at}")) is not None:
            yes = tuple(word for n, word in enumerate(words) if str(n) in ticked.split(","))
        unknown = tuple(word for word in usual.unknown if word not in yes)
        no = [
            word for word in dict.fromkeys([*usual.no, *words]) if word not in (*yes, *unknown, "")
        ]
        blank_is_no = options.get(f"empty{at}", str("" in usual.no)) == "True"
        coding = Coding(yes=yes, no=(*no, *[""] * blank_is_no), unknown=unknown)
        return reading.changed(coding=coding if yes else None)

    columns = map(recoded, range(len(findings)), mapping.columns, findings)
    return mapping.changed(columns=tuple(columns))


def _edited(reading: Reading, at: int, options: Options[str, str]) -> Reading:
    if options.get("id", str(at) if reading.role == "id" else "") == str(at):
        return reading.with_role("id")
    usual = "ignore" if reading.role == "id" else reading.role
    reading = reading.with_role(next((u for u in ROLES if u == options.get(f"role{at}")), usual))
    if reading.role not in KIND_OF_ROLE and options.get(f"kind{at}") in get_args(Kind):
        reading = reading.changed(kind=options[f"kind{at}"])
    if (order := options.get(f"first{at}")) in ("day", "month"):
        reading = reading.changed(day_first=order == "day")
    if (mark := options.get(f"mark{at}")) in (".", ","):
        reading = reading.changed(decimal=mark)
    if (lenient := options.get(f"skip{at}")) is not None:
        reading = reading.changed(strict=lenient != "True")
    return reading
