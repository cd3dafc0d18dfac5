"""Runs Rasa's command line many times for the price of one import, each time in a fork.

Rasa's own interpreter runs this file. A line of input is `[folder, arguments]`; one of output is a status.
"""

import json
import os
import sys
import traceback


def run(main, folder, arguments):
    os.chdir(folder)
    log = os.open("rasa.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.dup2(log, 1)
    os.dup2(log, 2)
    sys.argv = ["rasa", *arguments]
    try:
        main()
    except SystemExit as ending:
        return ending.code or 0
    except Exception:
        traceback.print_exc()
        return 1
    return 0


if __name__ == "__main__":
    del sys.path[0]  # this folder, whose modules could shadow Rasa's
    import rasa.validator  # noqa: F401
    from rasa.__main__ import main

    for line in sys.stdin:
        if not (child := os.fork()):
            status = run(main, *json.loads(line))
            sys.stdout.flush()
            os._exit(status)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
