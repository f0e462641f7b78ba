"""Phrases that several sections use."""

from impactibility.analytics.names import who_will_have
from impactibility.reports.content import brief
from impactibility.workspace.analysis import Analysis

SAME_SUBGROUPS = "Other numbers of places keep these subgroups; a new list could do better."


def outcome(analysis: Analysis) -> str:
    return brief(analysis.outcome_name, 50)


def had_outcome(analysis: Analysis) -> str:
    """Such as 'had a preventable admission' or 'were readmitted'."""
    future = who_will_have(outcome(analysis))
    return future.replace("who will have", "had", 1).replace("who will be", "were", 1)


def event_defined(analysis: Analysis) -> str:
    return f"An event is one patient with the outcome “{outcome(analysis)}”."


def ranking_name(analysis: Analysis) -> str:
    return brief(analysis.method.describe(analysis.cohort), 48)
