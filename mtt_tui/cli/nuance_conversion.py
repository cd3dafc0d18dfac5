"""`python -m nuance.conversion`: `mtt convert` under the Mix Testing Tool's name for it."""

import argparse
import sys

from mtt_tui.cli.main import run_command

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        prog="python -m nuance.conversion", description="Turn a TRSX file into a truth TSV."
    )
    sys.exit(run_command("convert", parser, sys.argv[1:]))
