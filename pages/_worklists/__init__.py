"""The parts of the Worklists page."""
