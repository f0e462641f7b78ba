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


_listener: ContextVar[Callable[[Step], None]] = ContextVar("listener", default=lambda step: None)


@contextmanager
def listening(listener: Callable[[Step], None]) -> Iterator[None]:
    """Pass every step to `listener`, which may raise to stop the work."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def announce(label: str, *, seconds: float) -> None:
    """Report one indivisible step before it starts, with a rough guess at its length."""
    _listener.get()(Step(label, 0, 1, seconds))


def track(items: Iterable[T], label: str, *, total: int | None = None) -> Iterator[T]:
    """Yield `items`, reporting before each."""
    count = total or (len(items) if isinstance(items, Sized) else 1)
    listener, started = _listener.get(), perf_counter()
    for done, item in enumerate(items):
        left = (perf_counter() - started) / done * (count - done) if done else 0.0
        listener(Step(label, done, count, left))
        yield item
