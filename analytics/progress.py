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
class _Audience:
    """`loop` is the running loop's step, once its forecast stands for all the work inside it."""

    listeners: tuple[Callable[[Step], None], ...]
    loop: Step | None = None

    def tell(self, step: Step) -> None:
        for hear in self.listeners:
            hear(self.loop or step)


_audience: ContextVar[_Audience | None] = ContextVar("audience", default=None)


@contextmanager
def listening(hear: Callable[[Step], None]) -> Iterator[None]:
    """Pass every step to `hear` too, which may raise to stop the work."""
    earlier = audience.listeners if (audience := _audience.get()) else ()
    token = _audience.set(_Audience((*earlier, hear)))
    try:
        yield
    finally:
        _audience.reset(token)


def announce(label: str, *, seconds: float) -> None:
    """Report one indivisible step before it starts, with a rough guess at its length."""
    if audience := _audience.get():
        audience.tell(Step(label, 0, 1, seconds))


def track(items: Iterable[T], label: str, *, total: int | None = None) -> Iterator[T]:
    """Yield `items`, reporting before each.

    Work inside the loop is heard as itself only on the first lap, when there is no other forecast.
    After that it repeats the loop's step, so that a listener can still stop it.
    """
    if not (audience := _audience.get()):
        yield from items
        return
    count = total or (len(items) if isinstance(items, Sized) else 1)
    started, outer = perf_counter(), audience.loop
    try:
        for done, item in enumerate(items):
            left = (perf_counter() - started) / done * max(count - done, 0) if done else 0.0
            step = Step(label, done, count, left)
            audience.loop = outer or (step if done else None)
            audience.tell(step)
            yield item
    finally:
        audience.loop = outer
