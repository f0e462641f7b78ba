"""Decks, documents and workbooks."""
