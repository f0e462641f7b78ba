"""Finding what someone typed in the database's text."""

import re

from sqlalchemy import ColumnElement, or_


def search_words(search: str) -> list[str]:
    return search[:200].split()[:5]


def mentions(word: str, *columns: ColumnElement) -> ColumnElement[bool]:
    """SQLite's LIKE ignores case in ASCII only, so other words are tried in their usual cases."""
    spellings = {word} if word.isascii() else {word, word.lower(), word.title(), word.upper()}
    patterns = ["%" + re.sub("[/%_]", r"/\g<0>", spelling) + "%" for spelling in spellings]
    return or_(*(column.like(pattern, escape="/") for column in columns for pattern in patterns))
