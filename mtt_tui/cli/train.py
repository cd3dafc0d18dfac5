"""`mtt train`: train the built-in baseline and save the model."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(title="what to train", metavar="KIND", required=True)
    nlu = kinds.add_parser(
        "nlu",
        help="intents and entities",
        description="Learn intents and entities, save the model, and print its path.",
    )
    nlu.add_argument(
        "-u",
        "--nlu",
        "--train",
        type=Path,
        default=Path("data"),
        metavar="FILE",
        help="a TRSX, a truth file, or Rasa NLU data as a file or folder (default: data)",
    )
    nlu.add_argument("--language", metavar="CODE", help="default: the training file's, else English")
    _add_destination(nlu)
    nlu.set_defaults(train=_train_nlu)


def _add_destination(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("models"),
        metavar="PATH",
        help="the folder to save in; a name with an extension is the model file itself (default: models)",
    )
    parser.add_argument("--fixed-model-name", metavar="NAME", help="default: a name with the date and time")
    parser.add_argument("--force", action="store_true", help="replace a file of that name")


def execute(args: argparse.Namespace) -> int:
    print(args.train(args))
    return 0


def _train_nlu(args: argparse.Namespace) -> Path:
    from mtt_tui.cli.output import print_note, print_problems
    from mtt_tui.formats.load import load_dataset
    from mtt_tui.model.errors import InputError, Problem
    from mtt_tui.text.display import counted
    from mtt_tui.workflows.train import Destination, train_nlu

    if not args.nlu.exists():
        raise InputError("no such file or folder. Name the training data with --nlu.", args.nlu)
    dataset = load_dataset(args.nlu)
    print_problems(dataset.problems)
    announced: set[str] = set()

    def announce(activity: str, done: float | None) -> None:
        if activity not in announced:
            announced.add(activity)
            print_note(f"{activity}...")

    destination = Destination(args.out, args.fixed_model_name, args.force)
    path, model = train_nlu(dataset, destination, args.language, announce)
    print_problems(Problem("warning", note, str(args.nlu)) for note in model.notes)
    print_note(
        f"Learned {counted(len(model.intents.names), 'intent')} and "
        f"{counted(len(model.tagger.slots), 'entity type')} from {counted(len(model.samples), 'sample')}."
    )
    return path
