"""Runs `rasa` with a token that `ps` cannot show, and on loopback whatever its version.

Rasa's own interpreter runs this file, so it must suit Python 3.6 and import nothing of mtt.
"""

import os
import sys
from importlib import import_module
from typing import Any


def keep_on_loopback() -> None:
    """Rasa 1.10 has no option for the interface: it always asks its web framework for all of them."""
    sanic = import_module("sanic").Sanic
    run = sanic.run

    def run_on_loopback(app: Any, **options: Any) -> Any:
        return run(app, **{**options, "host": "127.0.0.1"})

    sanic.run = run_on_loopback


if __name__ == "__main__":
    del sys.path[0]  # this folder, whose modules could shadow Rasa's
    sys.argv = ["rasa", *sys.argv[1:], "--auth-token=" + os.environ.pop("MTT_RASA_TOKEN")]
    main = import_module("rasa.__main__").main
    keep_on_loopback()
    main()
