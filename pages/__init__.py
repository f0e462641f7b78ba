"""One page a module: layout and thin callbacks."""
