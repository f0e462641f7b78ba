"""Phrases that several sections use."""

from impactibility.analytics.errors import NotEstimable
from impactibility.components import findings
from impactibility.reports.content import brief
from impactibility.workspace.analysis import Analysis

SAME_SUBGROUPS = "Other numbers of places keep these subgroups; a new list could do better."


def outcome(analysis: Analysis) -> str:
    return brief(analysis.outcome_name, 50)


def had_outcome(analysis: Analysis) -> str:
    return findings.had(outcome(analysis))


def event_defined(analysis: Analysis) -> str:
    return f"An event is one patient with the outcome “{outcome(analysis)}”."


def is_synthetic(analysis: Analysis) -> bool:
    """The demo's patients are still known by their ids once exported and read back."""
    return analysis.dataset.synthetic or analysis.table.synthetic


def ranking_name(analysis: Analysis) -> str:
    return brief(analysis.method.describe(analysis.cohort), 48)


def require_approved(approved: bool) -> None:
    """For a section whose counts at two close capacities would differ by a small one."""
    if not approved:
        raise NotEstimable(
            "To protect small counts, it is shown at the default capacity, or once an analyst has "
            "saved this scenario."
        )
