"""The SQL for each thing known about a patient by the end of history."""

from dataclasses import dataclass
from typing import Literal

from impactibility.records import charlson
from impactibility.records.layout import EventTable
from impactibility.records.sql.dates import before, days_between
from impactibility.records.sql.sources import Aggregate, Sources
from impactibility.records.study import PERSON_COLUMNS
from impactibility.records.variables import (
    Burden,
    Charlson,
    Condition,
    Events,
    Filter,
    Marker,
    Measure,
    Span,
    Total,
)

Kind = Literal["flag", "number", "text", "date"]
STILL_REGISTERED = f"{days_between('e.end_date', 'c.index_date')} <= 1"
# For each measure: its aggregate over the chosen rows, and its value where there are none.
_MEASURES: dict[Measure, tuple[str, Kind, str]] = {
    "any": ("bool_or({chosen})", "flag", "false"),
    "count": ("count(CASE WHEN {chosen} THEN 1 END)", "number", "0"),
    "days": ("count(DISTINCT CASE WHEN {chosen} THEN e.date END)", "number", "0"),
    "distinct": ("count(DISTINCT k.number) FILTER (WHERE {chosen})", "number", "0"),
    "cost": ("round(sum(CASE WHEN {chosen} THEN e.cost END), 2)", "number", "0"),
    "bed_days": (
        f"""CAST(sum(CASE WHEN {{chosen}} THEN {days_between("e.date", "e.discharge_date")} END)
                 AS BIGINT)""",
        "number",
        "0",
    ),
    "provider": ("min(CASE WHEN {chosen} THEN e.provider END)", "text", "NULL"),
    "list": (
        """array_to_string(list_sort(
               array_agg(DISTINCT k.plain) FILTER (WHERE {chosen})), '|')""",
        "text",
        "''",
    ),
}


class Unavailable(Exception):
    """The records cannot supply a column. The message is the reason."""


@dataclass(frozen=True)
class Expression:
    sql: str
    kind: Kind


def predictor(name: str, sources: Sources) -> Expression:
    match sources.study.predictors.get(name):
        case Condition() as condition:
            return _condition(condition, sources)
        case Events() as events:
            return _events(events, sources)
        case Marker(marker=marker):
            if not sources.survey.has_marker(marker):
                raise Unavailable("the source does not give it for the period")
            return Expression(_marker(marker, sources), "number")
        case Charlson() as index:
            return _charlson(index, sources)
        case Burden(burden=medicines):
            return predictor(medicines, sources)
        case Total() as total:
            return _total(total, sources)
    return _person(name, sources) if name in PERSON_COLUMNS else _membership(name, sources)


def gap(condition: Condition, sources: Sources) -> Expression:
    """'none', or the kind of gap. The source's own word on a patient comes first."""
    found = []
    if sources.survey.has_marker(marker := f"{condition.name}_gap"):
        value = _marker(marker, sources)
        found.append(f"CASE WHEN {value} > 0 THEN 'reported' WHEN {value} = 0 THEN 'none' END")
    if sources.survey.has_treatment_data(condition.treatment):
        found += [sources.gap(condition.treatment), "'untreated'"]
    if not found:
        raise Unavailable("there is no usable drug data")
    return Expression(f"coalesce({', '.join(found)}, 'none')", "text")


def chosen_rows(chosen: Filter, sources: Sources) -> list[str]:
    """The tests that a row must pass, apart from its date."""
    tests = [
        f"coalesce(e.{name}, false) = {wanted}"
        for name in ("emergency", "day_case", "follow_up")
        if (wanted := getattr(chosen, name)) is not None
    ]
    tests += [f"e.{n} = '{v}'" for n in ("setting", "referral") if (v := getattr(chosen, n))]
    if chosen.readmission_days:
        tests.append(f"e.days_at_home <= {chosen.readmission_days}")
    if chosen.entry_stay is not None:
        tests.append(f"(c.entry_date BETWEEN e.date AND e.discharge_date) = {chosen.entry_stay}")
    is_stay = chosen.table == "admissions"
    coded = [sources.any_of(chosen.codes, "e." if is_stay else "k.")] if chosen.codes else []
    if chosen.principal and is_stay:
        coded.append(sources.any_of(chosen.principal, "e.first_"))
    elif chosen.principal:
        coded.append(f"({sources.any_of(chosen.principal, 'k.')} AND e.position = 1)")
    return [*tests, f"({' OR '.join(coded)})"] if coded else tests


def _in_history(*, ever: bool, within: Span | None = None) -> str:
    """Every predictor's rows pass this test, so nothing later can reach one."""
    start = before("c.history_end", within) if within else "c.history_start"
    return "e.date < c.history_end" + ("" if ever else f" AND e.date >= {start}")


def _events(events: Events, sources: Sources) -> Expression:
    if reason := sources.survey.lacks(events, events.measure):
        raise Unavailable(reason)
    ever = events.ever or bool(events.entry_stay)
    window = _in_history(ever=ever, within=events.within)
    inside = not ever and (events.within is None or events.within.fits_in(sources.study.history))
    chosen = " AND ".join([window, *chosen_rows(events, sources)])
    template, kind, otherwise = _MEASURES[events.measure]
    adds_up = events.measure in ("count", "cost")
    sql = template.format(chosen=chosen)
    aggregate = Aggregate(events.table, sql, events.lists, inside, adds_up)
    return Expression(f"coalesce({sources.name(aggregate)}, {otherwise})", kind)


def _condition(condition: Condition, sources: Sources) -> Expression:
    def coded(table: EventTable, lists: tuple[str, ...]) -> str:
        events = Events(name=condition.name, table=table, codes=lists, ever=condition.ever)
        return _events(events, sources).sql

    routes: list[tuple[EventTable, list[tuple[str, ...]]]] = [
        ("diagnoses", [condition.diagnoses]),
        ("dispensings", [condition.drugs]),
        ("dispensings", [(name,) for name in condition.drug_pair or ()]),
    ]
    evidence, reasons = [], []
    for table, needed in routes:
        try:
            if needed and all(needed):
                evidence.append(f"({' AND '.join(coded(table, lists) for lists in needed)})")
        except Unavailable as reason:
            reasons.append(str(reason))
    found = f"({' OR '.join(evidence) or 'false'})"
    if sources.survey.has_marker(condition.name):
        return Expression(f"coalesce({_marker(condition.name, sources)} > 0, {found})", "flag")
    if not evidence:
        raise Unavailable(reasons[0] if reasons else "the source has no flag for it")
    return Expression(found, "flag")


def _marker(name: str, sources: Sources) -> str:
    # A marker's name is letters, digits and underscores only.
    return sources.name(Aggregate("markers", f"max(CASE WHEN e.name = '{name}' THEN e.value END)"))


def _charlson(index: Charlson, sources: Sources) -> Expression:
    if reason := sources.survey.lacks(
        Filter(name=index.name, table="diagnoses", codes=index.lists)
    ):
        raise Unavailable(reason)
    found = f"bit_or(CASE WHEN {_in_history(ever=index.ever)} THEN k.charlson END)"
    score = charlson.score_sql(
        sources.name(Aggregate("diagnoses", found, index.lists, not index.ever)), index.charlson
    )
    points = charlson.age_points_sql("age") if index.age_points else "0"
    return Expression(f"({score} + {points})", "number")


def _total(total: Total, sources: Sources) -> Expression:
    terms, absent = [], []
    for name in total.of:
        try:
            part = predictor(name, sources)
            terms.append(f"CAST({part.sql} AS INTEGER)" if part.kind == "flag" else part.sql)
        except Unavailable:
            absent.append(name)
    if not terms:
        raise Unavailable("the records supply none of its parts")
    if absent:
        sources.survey.note(f"{total.title} is counted without {', '.join(absent)}.")
    return Expression(f"({' + '.join(terms)})", "number")


def _person(name: str, sources: Sources) -> Expression:
    if name == "age":
        return Expression("age", "number")
    recorded, kind = sources.survey.recorded, "number" if name == "deprivation_score" else "text"
    found = []
    if name == "practice" and recorded["practices"]:
        found.append(sources.name(Aggregate("registrations", _latest(name, "e.start_date"))))
    if recorded[name]:
        found.append(sources.name(Aggregate("people", _latest(name, "e.known_from"))))
    if not found:
        raise Unavailable("it is not recorded")
    sql = f"coalesce({', '.join(found)}, NULL)"
    if kind == "number":
        return Expression(f"CAST({sql} AS DOUBLE)", "number")
    return Expression(_SEX.format(sex=sql) if name == "sex" else sql, "text")


_SEX = """CASE WHEN lower({sex}) IN ('f', 'female') THEN 'Female'
               WHEN lower({sex}) IN ('m', 'male') THEN 'Male' ELSE {sex} END"""


def _latest(column: str, since: str) -> str:
    """The value last recorded in history. Putting its date in front settles ties the same way."""
    dated = f"coalesce(CAST({since} AS TEXT), '0000-00-00') || CAST(e.{column} AS TEXT)"
    return f"substr(max(CASE WHEN coalesce({since} < c.history_end, true) THEN {dated} END), 11)"


def _membership(name: str, sources: Sources) -> Expression:
    if name == "alive":
        return Expression("coalesce(death_date >= index_date, true)", "flag")
    if not sources.survey.recorded["registrations"]:
        raise Unavailable("there are no registrations")
    covers = f"bool_or(e.start_date <= c.history_start AND {STILL_REGISTERED})"
    return Expression(f"coalesce({sources.name(Aggregate('spells', covers))}, false)", "flag")
