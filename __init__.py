"""Find high-risk patient subgroups and see what any case-management capacity buys."""
