"""Advice that was written for the command line, with the app's keys in place of its flags."""

import re

_KEYS = {
    r"ask again with `?mtt resume`?": "press r to ask again",
    r"Give it --train FILE or --nlu-engine\.": "Choose training data with T, or an engine with E.",
    r"Give it some with --train FILE or a saved model with --model FILE,": "Press T to choose some,",
    r"(?:with )?--train(?: FILE)?\b": "with the key T",
    r"(?:with )?--audio(?: DIR)?\b": "(press : and type audio)",
    r"[Uu]se --mode asr": "press M for ASR only",
    r"[Ll]eave out -eo": "press x",
    r"(?:with |give )?--nlu-engine local": "choose it under the key E",
    r"(?:with )?--(?:nlu|asr)-engine(?: [\w=]+)?|(?:with )?--model(?: FILE)?\b": "under the key E",
    r"(?:with )?--(language|channel|threshold)(?: [A-Z]+\b)?": r"the \1 (start screen, : settings)",
    r"For names, give --columns .+": "For names, press : and type columns.",
    r"Review(?: them)? with: mtt draft .+": "Press d to review them.",
    r"If it means out of scope, give --reject-intent .+": "Out of scope? Press O.",
    r"choose a threshold with mtt report --by confidence": "press O to choose a threshold",
    r"mtt improve tries": "I tries",
    r"`mtt explain` tests": "X tests",
    r"with --force": "with the key f",
    r"To save, press s in: mtt open \S+": "To save them, open that run with h and press s.",
}


def in_app(text: str) -> str:
    for flag, key in _KEYS.items() if "-" in text or "mtt " in text else ():
        text = re.sub(flag, key, text)
    return re.sub(r"(?<=\. )(?:press|choose)", lambda word: word[0].capitalize(), text)
