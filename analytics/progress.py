"""Long work says how far it has got, without knowing who is listening."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from time import perf_counter
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Step:
    label: str
    done: int
    total: int
    seconds_left: float


@dataclass
class _Listener:
    hear: Callable[[Step], None]
    muted: bool = False


_listener: ContextVar[_Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(hear: Callable[[Step], None]) -> Iterator[None]:
    """Pass every step to `hear`, which may raise to stop the work."""
    token = _listener.set(_Listener(hear))
    try:
        yield
    finally:
        _listener.reset(token)


def announce(label: str, *, seconds: float) -> None:
    """Report one indivisible step before it starts, with a rough guess at its length."""
    if (listener := _listener.get()) and not listener.muted:
        listener.hear(Step(label, 0, 1, seconds))


def track(items: Iterable[T], label: str, *, total: int | None = None) -> Iterator[T]:
    """Yield `items`, reporting before each.

    Work inside the loop is heard only on the first lap, when there is no other forecast.
    """
    if not (listener := _listener.get()) or listener.muted:
        yield from items
        return
    count = total or (len(items) if isinstance(items, Sized) else 1)
    started = perf_counter()
    try:
        for done, item in enumerate(items):
            left = (perf_counter() - started) / done * (count - done) if done else 0.0
            listener.hear(Step(label, done, count, left))
            listener.muted = done > 0
            yield item
    finally:
        listener.muted = False
