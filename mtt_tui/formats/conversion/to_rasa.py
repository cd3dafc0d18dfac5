"""Any data as Rasa's YAML."""

from collections import defaultdict
from dataclasses import replace

from mtt_tui.formats.conversion.losses import Losses, Written, lose_cells, lose_excluded_marks
from mtt_tui.formats.conversion.marks import marked
from mtt_tui.formats.rasa.yaml_writer import UNPRINTABLE, format_rasa_yaml, marked_up, with_dictionaries
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset, Lexicon
from mtt_tui.text.language import language_code


def as_rasa(dataset: Dataset, losses: Losses) -> Written:
    lose_cells(dataset, losses)
    lose_excluded_marks(dataset, losses)
    language, cases = language_code(dataset.language), []
    for case in dataset.cases:
        if why := _why_left_out(case):
            losses.of_case("row", f"left out, {why}", case)
        else:
            cases.append(marked(case, language, losses, may_share_words=True))
    if not dataset.format.startswith("rasa"):
        slashed = dict.fromkeys(case.intent for case in cases if case.intent and "/" in case.intent)
        losses.of_names("intent", "with a /, which to Rasa means a retrieval intent", slashed)
    lexicon = _lexicon(dataset.lexicon, losses)
    return Written(
        format_rasa_yaml(cases, _printable(lexicon), dataset.originals, dataset.responses), cases, lexicon
    )


def _why_left_out(case: Case) -> str | None:
    if not case.text.strip():
        return "for having no words"
    if not case.intent:
        return "for having no intent"
    if case.intent.count("/") > 1:
        return "since Rasa refuses an intent with more than one /"
    # Rasa takes whatever follows `][` for a list of entities.
    if "][" in case.text or marked_up(replace(case, entities=())) is None:
        return "for text that is too long, or that Rasa would take for markup"
    return None


def _lexicon(lexicon: Lexicon, losses: Losses) -> Lexicon:
    """A synonym holds for every entity, so a word that has two values can be none."""
    values = defaultdict[str, set[str]](set)
    for table in lexicon.dictionaries.values():
        for word, value in table.items():
            values[word].add(value or word)
    twofold = [word for word, its in values.items() if len(its) > 1 and word not in lexicon.synonyms]
    losses.of_names("dictionary word", "without a synonym, since its value depends on the entity", twofold)
    merged, unsure = with_dictionaries(lexicon), set(twofold)
    synonyms = {word: value for word, value in merged.synonyms.items() if word not in unsure}
    return replace(merged, dictionaries={}, synonyms=synonyms)


def _printable(lexicon: Lexicon) -> Lexicon:
    """Rasa reads these lists only as plain lines."""

    def lines(items: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(item for item in items if item.strip() and not UNPRINTABLE.search(item))

    return Lexicon(
        synonyms={word: value for word, value in lexicon.synonyms.items() if lines((word,))},
        lookups={name: kept for name, items in lexicon.lookups.items() if (kept := lines(items))},
        regexes={name: kept for name, items in lexicon.regexes.items() if (kept := lines(items))},
    )
