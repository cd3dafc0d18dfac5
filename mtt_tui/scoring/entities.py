"""Pairing expected entities with found ones, which gives each its kind."""

from collections.abc import Mapping, Sequence

from mtt_tui.model.annotations import Annotation
from mtt_tui.model.answers import Entity, Prediction
from mtt_tui.model.cases import Case
from mtt_tui.model.verdicts import EntityVerdict, Kind
from mtt_tui.scoring.rules import Rules, chain_labels
from mtt_tui.scoring.values import accepts_any, found_value, found_words, same_value, values_agree
from mtt_tui.text.spans import Locator, overlap

Mention = list[Entity]
"""One span and name, as each extractor that found it reports it."""

_RANKS = {Kind.MATCH: 4, Kind.WRONG_ENTITY: 3, Kind.WRONG_SPAN: 2, Kind.WRONG_VALUE: 1}
Pair = tuple[int, int]


def pair_entities(case: Case, prediction: Prediction, rules: Rules) -> tuple[EntityVerdict, ...]:
    """A verdict for each expected entity in the truth's order, then for each other found one."""
    if not case.entities and not prediction.entities:
        return ()
    scored, unscored = [], []
    for mention in _mentions(prediction.entities):
        if case.entities is None or all(rules.is_unscored(entity, case) for entity in mention):
            unscored.append(_unpaired(Kind.UNSCORED, mention, rules))
        else:
            scored.append(mention)
    expected = case.entities or ()
    if rules.options.ignore_entities:
        expected = tuple(annotation for annotation in expected if not rules.is_ignored(annotation))
    locator = Locator(case.text, prediction.text, rules.language)
    verdicts = _all_matching(expected, scored, locator, rules)
    if verdicts is None:
        verdicts = _best_pairing(expected, scored, locator, rules)
    return (*verdicts, *unscored)


def _mentions(entities: Sequence[Entity]) -> list[Mention]:
    mentions: dict[object, Mention] = {}
    for index, entity in enumerate(entities):
        key = index if entity.start is None else (entity.start, entity.end, entity.label)
        mentions.setdefault(key, []).append(entity)
    return list(mentions.values())


def _unpaired(kind: Kind, mention: Mention, rules: Rules) -> EntityVerdict:
    name = rules.entity_name(mention[0])
    return EntityVerdict(kind, name, None, mention[0], name)


def _is_named(entity: Entity, label: str) -> bool:
    return label in chain_labels(entity.name, entity.group, entity.role)


def _all_matching(
    expected: Sequence[Annotation], mentions: list[Mention], locator: Locator, rules: Rules
) -> list[EntityVerdict] | None:
    """The usual outcome, found cheaply. `None` proves nothing: a better pairing may exist."""
    if len(expected) != len(mentions):
        return None
    unused = [mention[0] for mention in mentions]
    verdicts = []
    for annotation in expected:
        label = annotation.label
        for index, entity in enumerate(unused):
            agrees = _is_named(entity, label) and values_agree(annotation, entity, rules)
            if agrees and not locator.is_elsewhere(annotation, entity):
                verdicts.append(EntityVerdict(Kind.MATCH, label, annotation, unused.pop(index), label))
                break
        else:
            return None
    return verdicts


def _best_pairing(
    expected: Sequence[Annotation], mentions: list[Mention], locator: Locator, rules: Rules
) -> list[EntityVerdict]:
    """As many matches as can be, then as many of each later kind as those leave room for."""
    # Ties are settled by position in these lists, which so must not depend on the order of the input.
    order = sorted(range(len(expected)), key=lambda index: _annotation_order(expected[index]))
    mentions = sorted((sorted(mention, key=_entity_order) for mention in mentions), key=_mention_order)
    base = len(expected) + 1  # One pair of a kind then outweighs any number of later ones.
    weights: dict[Pair, int] = {}
    readings: dict[Pair, tuple[Kind, Entity]] = {}
    for row, index in enumerate(order):
        annotation = expected[index]
        for column, mention in enumerate(mentions):
            for entity in mention:
                if kind := _kind(annotation, entity, locator, rules):
                    weight = base ** _RANKS[kind] + _same_place(annotation, entity, locator)
                    if weight > weights.get((row, column), 0):
                        weights[row, column], readings[row, column] = weight, (kind, entity)
    pairs = best_pairs(weights)
    verdicts = [EntityVerdict(Kind.MISSING, annotation.label, annotation) for annotation in expected]
    for row, column in pairs:
        annotation, (kind, entity) = expected[order[row]], readings[row, column]
        got_name = rules.entity_name(entity) if kind is Kind.WRONG_ENTITY else annotation.label
        verdicts[order[row]] = EntityVerdict(kind, annotation.label, annotation, entity, got_name)
    taken = {column for _, column in pairs}
    return verdicts + [
        _unpaired(Kind.EXTRA, each, rules) for at, each in enumerate(mentions) if at not in taken
    ]


def _annotation_order(annotation: Annotation) -> tuple[int, str, str]:
    facets = (annotation.value, annotation.literal, annotation.canonical, annotation.formatted_literal)
    return annotation.start or 0, annotation.label, repr(facets)


def _entity_order(entity: Entity) -> tuple[int, int, str, str, str]:
    return entity.start or 0, entity.end or 0, entity.label, entity.literal, repr(entity.value)


def _mention_order(mention: Mention) -> tuple[int, int, str, str, str]:
    return _entity_order(mention[0])


def _same_place(annotation: Annotation, entity: Entity, locator: Locator) -> bool:
    span = locator.marked(annotation)
    return span is not None and any(overlap(span, found) for found in locator.found(entity))


def _kind(annotation: Annotation, entity: Entity, locator: Locator, rules: Rules) -> Kind | None:
    """The first kind that fits the pair; `None` if the two have nothing to do with each other."""
    if not _is_named(entity, annotation.label):
        return Kind.WRONG_ENTITY if _right_words_or_value(annotation, entity, rules) else None
    if values_agree(annotation, entity, rules):
        return Kind.WRONG_SPAN if locator.is_elsewhere(annotation, entity) else Kind.MATCH
    return Kind.WRONG_SPAN if _other_edges(annotation, entity, locator, rules) else Kind.WRONG_VALUE


def _right_words_or_value(annotation: Annotation, entity: Entity, rules: Rules) -> bool:
    if accepts_any(annotation):
        return False
    words = found_words(entity)
    if any(
        wanted and same_value(wanted, words, rules)
        for wanted in (annotation.literal, annotation.formatted_literal)
    ):
        return True
    value = annotation.stated_value
    return values_agree(annotation, entity, rules) or (
        value not in (None, "") and any(same_value(value, got, rules) for got in (found_value(entity), words))
    )


def _other_edges(annotation: Annotation, entity: Entity, locator: Locator, rules: Rules) -> bool:
    words = annotation.literal or annotation.formatted_literal or _value_as_literal(annotation, entity, rules)
    if not words or same_value(words, found_words(entity), rules):
        return False
    return any(
        wanted != found and overlap(wanted, found)
        for wanted in locator.expected(annotation, words)
        for found in locator.found(entity)
    )


def _value_as_literal(annotation: Annotation, entity: Entity, rules: Rules) -> str:
    """A plain value stands for words only against an entity that has no value beyond its own words."""
    if isinstance(annotation.value, str | int) and same_value(entity.literal, found_value(entity), rules):
        return str(annotation.value)
    return ""


def best_pairs(weights: Mapping[Pair, int]) -> list[Pair]:
    """The (row, column) pairs, sharing no row or column, whose positive weights have the largest sum."""
    rows = sorted({row for row, _ in weights})
    columns = sorted({column for _, column in weights})
    if len(rows) == len(columns) == len(weights):
        return sorted(weights)
    padding = [0] * (len(rows) - len(columns))
    costs = [[-weights.get((row, column), 0) for column in columns] + padding for row in rows]
    owners = _cheapest_owners(costs)
    pairs = [(rows[owner], column) for column, owner in zip(columns, owners, strict=False) if owner >= 0]
    return sorted(pair for pair in pairs if pair in weights)


def _cheapest_owners(costs: list[list[int]]) -> list[int]:
    """Each column's row, or -1, by the Hungarian method. There are at least as many columns as rows."""
    width = len(costs[0])
    owners = [-1] * (width + 1)  # The spare column holds the row that is being placed.
    row_price, column_price = [0] * len(costs), [0] * (width + 1)
    for new_row in range(len(costs)):
        column, owners[width] = width, new_row
        slack: dict[int, int] = {}
        came_from: dict[int, int] = {}
        visited = set()
        while (row := owners[column]) >= 0:
            visited.add(column)
            for other in range(width):
                reduced = costs[row][other] - row_price[row] - column_price[other]
                if other not in visited and (other not in slack or reduced < slack[other]):
                    slack[other], came_from[other] = reduced, column
            column = min(slack, key=lambda other: (slack[other], owners[other] >= 0))
            step = slack.pop(column)
            for other in visited:
                row_price[owners[other]] += step
                column_price[other] -= step
            for other in slack:
                slack[other] -= step
        while column != width:
            owners[column] = owners[came_from[column]]
            column = came_from[column]
    return owners[:width]
