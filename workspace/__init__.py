"""All that is stored or cached, and who may see it."""
