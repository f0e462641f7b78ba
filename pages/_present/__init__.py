"""Parts of the Present page and of presentation mode."""
