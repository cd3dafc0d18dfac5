"""Does `mtt data validate` exit as Rasa's does, and in under a fifth of its time?

python -m tests.benchmarks.validate_parity RASA WORK_FOLDER [--parts bots planted slips tangles] [--seed N]

`bots` times both whole commands. For `planted` faults and random `slips` and `tangles` Rasa is imported
once and forked, and its statuses are kept in the work folder.
Exits 1 on any disagreement, or if the time is missed.
"""

import argparse
import contextlib
import hashlib
import io
import json
import os
import random
import re
import subprocess
import sys
import time
from pathlib import Path

from mtt_tui.cli.main import main as mtt
from mtt_tui.engines.rasa.installation import python_of
from tests.benchmarks.story_bots import RASA_DATA
from tests.benchmarks.versus_rasa import children_cpu
from tests.validation.planted import BOT, COMMANDS, FAULTS, stories, write_files

BOTS = ("ferry", "public/helpdesk-3x", "public/financial-3x", "public/helpdesk-1x", "public/carbon-bot")
# What the user may say, what the bot may do, and what may come of it.
TURN = (
    (
        "intent: order",
        "intent: order, entities: [{bread: rye}]",
        "intent: order, entities: [town]",
        "intent: thank, entities: [{bread: oat}]",
        "intent: thank",
        "or: [{intent: order}, {intent: faq}]",
    ),
    ("action: action_bake", "action: order_form", "action: utter_hello"),
    (
        *[""] * 4,
        "action: utter_bye",
        "active_loop: order_form",
        "active_loop: null",
        "slot_was_set: [{paid: true}]",
        "slot_was_set: [{loaf: null}]",
        "slot_was_set: [street]",
    ),
)
MOST_OF_ITS_TIME = 0.2
ENVIRONMENT = os.environ | {"RASA_TELEMETRY_ENABLED": "false"}


def files_of(bot):
    folder = RASA_DATA / bot
    paths = [*folder.glob("domain.yml"), *folder.glob("config.yml"), *sorted(folder.glob("data/**/*.*"))]
    return {str(path.relative_to(folder)): path.read_text(encoding="utf-8") for path in paths}


def laid_out(files, work):
    folder = work / hashlib.sha256(json.dumps(files, sort_keys=True).encode()).hexdigest()[:12]
    write_files(files, folder)
    return folder


def timed(command, folder):
    started, used = time.perf_counter(), children_cpu()
    status = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True).returncode
    return status, time.perf_counter() - started, children_cpu() - used


def time_bots(rasa, work):
    misses = 0
    for bot in BOTS[:3]:
        folder = laid_out(files_of(bot), work)
        for flags in COMMANDS[:2]:
            programs = [rasa], [sys.executable, "-m", "mtt_tui"]
            theirs, ours = (timed([*program, "data", "validate", *flags], folder) for program in programs)
            shares = [ours[part] / theirs[part] for part in (1, 2)]
            misses += ours[0] != theirs[0] or max(shares) >= MOST_OF_ITS_TIME
            print(
                f"{bot:<20} {' '.join(flags):<18} status {theirs[0]} and {ours[0]};"
                f" wall {theirs[1]:.1f} and {ours[1]:.2f} s ({shares[0]:.1%});"
                f" CPU {theirs[2]:.1f} and {ours[2]:.2f} s ({shares[1]:.1%}); load {os.getloadavg()[0]:.1f}",
                flush=True,
            )
    return misses


def planted():
    for bot in BOTS:
        yield bot, files_of(bot), (), None
    for name, fault in FAULTS.items():
        yield name, fault.files(), fault.flags, fault.statuses


def slips(seed, count):
    """What a hand does to one line, anywhere but in the examples of the larger bots."""
    chance = random.Random(seed)
    bots = [BOT, BOT, files_of("ferry"), files_of("ferry"), files_of("public/helpdesk-3x")]
    for _ in range(count):
        files = chance.choice(bots)
        name = chance.choice(
            [name for name in files if name != "config.yml" and (files is BOT or "nlu" not in name)]
        )
        lines = files[name].splitlines(keepends=True)
        at = chance.choice([at for at, line in enumerate(lines) if re.search(r"\w", line.partition("#")[0])])
        line = lines[at]
        alike = [other for other in lines if other.partition(":")[0] == line.partition(":")[0]]
        word = chance.choice(re.findall(r"\w+", line))
        choices = ("", line * 2, line.replace(word, word + "x", 1), *[chance.choice(alike)] * 2)
        lines[at] = chance.choice([choice for choice in choices if choice != line])
        flags = chance.choice([(), (), ("--max-history", str(chance.randint(1, 5)))])
        yield f"{name}:{at + 1} {line!r} to {lines[at]!r}", files | {name: "".join(lines)}, flags, None


def tangles(seed, count):
    """A few random stories over so few steps that they often contradict each other."""
    chance = random.Random(seed)
    for _ in range(count):
        lengths = [chance.randint(1, 3) for _ in range(chance.randint(2, 3))]
        told = ["; ".join(filter(None, map(chance.choice, TURN * length))) for length in lengths]
        flags = chance.choice([(), ("--max-history", str(chance.randint(1, 4)))])
        yield " | ".join(told), BOT | stories(*told), flags, None


def rasa_status(forks, folder, arguments):
    kept = folder / f"{' '.join(arguments)}.status"
    if not kept.exists():
        print(json.dumps([str(folder), arguments]), file=forks.stdin, flush=True)
        kept.write_text(str(int(forks.stdout.readline())))
    return int(kept.read_text())


def mtt_status(folder, arguments):
    quiet = io.StringIO()
    with contextlib.chdir(folder), contextlib.redirect_stdout(quiet), contextlib.redirect_stderr(quiet):
        return mtt(arguments)


def compare(title, projects, rasa, work):
    command = [python_of(rasa), Path(__file__).with_name("forking_rasa.py")]
    agreed = failing = total = 0
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=ENVIRONMENT, text=True, **pipes) as forks:
        for name, files, flags, recorded in projects:
            folder = laid_out(files, work)
            commands = [["data", "validate", *words, *flags] for words in COMMANDS]
            theirs = tuple(rasa_status(forks, folder, each) for each in commands)
            ours = tuple(mtt_status(folder, each) for each in commands)
            if ours != theirs or recorded not in (None, theirs):
                print(f"  {name} ({folder.name}): Rasa {theirs}, mtt {ours}, tests {recorded}", flush=True)
            agreed += sum(one == other for one, other in zip(ours, theirs, strict=True))
            failing, total = failing + sum(theirs), total + len(theirs)
    print(f"{title}: {agreed} of {total} statuses agree; Rasa fails {failing}", flush=True)
    return total - agreed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rasa", type=Path, help="Rasa 3.6's executable")
    parser.add_argument("work", type=Path)
    parts = ("bots", "planted", "slips", "tangles")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=60, help="of slips, and of tangles")
    args = parser.parse_args()
    rasa, work = args.rasa.absolute(), args.work.absolute()
    misses = time_bots(rasa, work) if "bots" in args.parts else 0
    drawn = {"slips": slips(args.seed, args.count), "tangles": tangles(args.seed, args.count)}
    for title, projects in ({"planted": planted()} | drawn).items():
        misses += compare(title, projects, rasa, work) if title in args.parts else 0
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
