"""What one training takes of a machine."""

from importlib import import_module

_RASA_BYTES, _BASELINE_BYTES = 3 * 2**30, 2**29


def bytes_to_train(starts_rasa: bool) -> int:
    return _RASA_BYTES if starts_rasa else _BASELINE_BYTES


def use_one_thread() -> None:
    """The number of threads changes the order of sums, and so the last digits of a model."""
    from threadpoolctl import threadpool_limits  # type: ignore[import-untyped, unused-ignore]

    # The limit reaches only the libraries that are loaded.
    import_module("sklearn.linear_model")
    threadpool_limits(1)
