"""Statistics on cohorts. Pure: no Dash, no disk."""
