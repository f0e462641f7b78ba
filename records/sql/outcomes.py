"""The SQL for what happened to each patient in the outcome window."""

from datetime import date

from impactibility.records.sql.dates import after, before, day, days_between
from impactibility.records.sql.predictors import (
    STILL_REGISTERED,
    Expression,
    Unavailable,
    chosen_rows,
)
from impactibility.records.sql.sources import Aggregate, Sources
from impactibility.records.variables import Outcome, Span

ONE_DAY = Span(days=1)
# A registration is often closed some weeks before the death is dated.
DEATH_EXPLAINS_DAYS = 31


def outcome(wanted: Outcome, sources: Sources, data_end: date) -> dict[str, Expression]:
    """Yes, no, or null where the patient was lost to view first."""
    end = after("entry_date", wanted.within) if wanted.within else "outcome_end"
    last_day = before(end, ONE_DAY)
    first = _death(sources) if wanted.death else _first_event(wanted, sources)
    lost = f"least({day(data_end)}, coalesce({_left(sources)}, {last_day}))"
    death = f"coalesce(death_date, {last_day})"
    if wanted.death_censors:
        complete = f"least({lost}, {death}) >= {last_day}"
    else:
        complete = f"{lost} >= least({death}, {last_day})"
    happened = f"CASE WHEN {first} < {end} THEN true WHEN {complete} THEN false END"
    columns = {wanted.name: Expression(happened, "flag")}
    if wanted.dated:
        seen = f"CASE WHEN {first} < {end} THEN {first} ELSE least({lost}, {death}, {last_day}) END"
        columns[f"{wanted.name}_date"] = Expression(seen, "date")
    return columns


def died(sources: Sources) -> Expression:
    return Expression(f"coalesce({_death(sources)} < outcome_end, false)", "flag")


def left_early(sources: Sources) -> Expression:
    left = f"{_left(sources)} < {before('outcome_end', ONE_DAY)}"
    return Expression(f"coalesce({left}, false)", "flag")


def _left(sources: Sources) -> str:
    """The last day of the registration that was open on the index date, unless death ended it."""
    if not sources.survey.recorded["registrations"]:
        return "CAST(NULL AS DATE)"
    is_open = f"e.start_date <= c.index_date AND {STILL_REGISTERED}"
    until = sources.name(Aggregate("spells", f"max(CASE WHEN {is_open} THEN e.end_date END)"))
    left = f"coalesce({until}, {before('index_date', ONE_DAY)})"
    by_death = f"{days_between(left, 'death_date')} <= {DEATH_EXPLAINS_DAYS}"
    return f"CASE WHEN NOT coalesce({by_death}, false) THEN {left} END"


def _death(sources: Sources) -> str:
    if not sources.survey.recorded["deaths"] + sources.survey.recorded["death_dates"]:
        raise Unavailable("no deaths are recorded")
    return "CASE WHEN death_date >= index_date THEN death_date END"


def _first_event(wanted: Outcome, sources: Sources) -> str:
    if reason := sources.survey.lacks(wanted, later=True):
        raise Unavailable(reason)
    chosen = " AND ".join(["e.date >= c.index_date", *chosen_rows(wanted, sources)])
    sql = f"min(CASE WHEN {chosen} THEN e.date END)"
    if wanted.table == "admissions":
        return sources.name(Aggregate("all_stays", sql, wanted.lists))
    return sources.name(Aggregate(wanted.table, sql, wanted.lists))
