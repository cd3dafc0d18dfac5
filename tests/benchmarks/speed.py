"""Every speed target beside its baseline: python -m tests.benchmarks.speed [PART...]"""

import sys

from tests.benchmarks import app_speed, core_speed, reports
from tests.benchmarks.targets import report

GROUPS = {"core": core_speed, "app": app_speed, "reports": reports}
PARTS = [f"{group}.{part}" for group, module in GROUPS.items() for part in module.PARTS]


def figures(names):
    """A name is a group, such as `core`, or one part of it, such as `core.help`."""
    for group, module in GROUPS.items():
        yield from module.figures([part for part in module.PARTS if {group, f"{group}.{part}"} & set(names)])


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - {*GROUPS, *PARTS}:
        sys.exit(
            f"No part is called {', '.join(sorted(unknown))}. Choose from {', '.join([*GROUPS, *PARTS])}."
        )
    sys.exit(report(figures(sys.argv[1:] or GROUPS)))
