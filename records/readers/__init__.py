"""One reader for each family of formats. `records.files` chooses among them."""
