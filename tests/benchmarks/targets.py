"""A measured figure beside its baseline and its target."""

import argparse
import os
import tempfile
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

from mtt_tui.config.folders import cache_folder


@dataclass(frozen=True)
class Figure:
    """With a baseline, the target is for the ratio to it; without, for the value itself."""

    work: str
    value: float
    baseline: float | None = None
    baseline_name: str = ""
    unit: str = "s"
    most: float | None = None
    least: float | None = None

    @property
    def judged(self):
        return self.value if self.baseline is None else self.value / self.baseline

    @property
    def met(self):
        return (self.most is None or self.judged <= self.most) and self.judged >= (self.least or 0)

    def __str__(self):
        against = ""
        if self.baseline is not None:
            against = f"{self.judged:.3g} x {self.baseline_name} ({self.baseline:.3g} {self.unit})"
        bounds = {"at most": self.most, "at least": self.least}
        target = "".join(f"{words} {bound:g}" for words, bound in bounds.items() if bound is not None)
        value = f"{self.value:.3g} {self.unit}"
        return f"{self.work:<38} {value:>12}  {against:<44} {target}{'' if self.met else '  MISSED'}"


def in_scratch_folder(parts):
    """The figures of each part, measured away from the developer's own files."""
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ["MTT_STATE"] = scratch
        # An installed package has its bytecode; a checkout may not.
        os.environ["PYTHONPYCACHEPREFIX"] = f"{scratch}/bytecode"
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        for part in parts:
            yield from part()


def report(figures):
    """Print each figure as it comes, and give the exit status."""
    missed = False
    for figure in figures:
        print(figure, flush=True)
        missed |= not figure.met
    return int(missed)


def measure(parts, about):
    """Reports the parts that the command line names, or all, and gives the exit status."""
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    return report(in_scratch_folder([_share_downloads, *(parts[name] for name in parser.parse_args().parts)]))


def _share_downloads():
    """With the developer's cache. Trained models are not shared, so training is measured."""
    downloads, cache = cache_folder(), Path("cache").absolute()
    cache.mkdir()
    for each in downloads.iterdir() if downloads.is_dir() else ():
        if each.name != "nlu":
            (cache / each.name).symlink_to(each)
    os.environ["MTT_CACHE"] = str(cache)
    return ()
