"""The editors of the Cohort page."""
