"""Keeps Python's cycle collector away from a large run, whose millions of objects hold no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# Freezing also spares whatever garbage there is, so it is kept for where it pays.
_MANY_OBJECTS = 20_000


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many objects and drops them again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def long_lived_objects() -> Iterator[None]:
    """No later pass walks what is made here, until `free_long_lived`."""
    with collector_paused():
        yield
        if gc.get_count()[0] > _MANY_OBJECTS:
            gc.freeze()


def free_long_lived() -> None:
    """Once a run has been dropped: what was spared with it may hold it in a cycle."""
    gc.unfreeze()
    gc.collect()


def collect_seldom() -> None:
    """For a process that is mtt's own. By default, passes take a tenth of a large run's time."""
    gc.set_threshold(200_000, 20, 100)
