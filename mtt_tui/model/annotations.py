"""An entity as a truth file expects it."""

from dataclasses import dataclass
from typing import Any

Json = Any
"""A string, number, boolean, list or dict as `json` reads it. `None` means "not stated"."""


OPERATORS = frozenset({"AND", "OR", "NOT"})
"""Mix writes these as entities whose children are the entities that they join or negate."""


def entity_label(name: str, group: str | None, role: str | None) -> str:
    """An entity's full name, in Rasa's order: `city.origin`."""
    return name if group is None and role is None else ".".join(part for part in (name, group, role) if part)


def entity_root(label: str) -> str:
    """`city` for `city.origin` and for `city:name`."""
    return label.partition(":")[0].partition(".")[0]


@dataclass(frozen=True, slots=True)
class Annotation:
    """One expected entity mention: either a plain `value`, or any of the three facets."""

    name: str
    value: Json = None
    """Compared with the engine's canonical value, else its structure, else its literal. `""` accepts any."""
    literal: str | None = None
    canonical: Json = None
    formatted_literal: str | None = None
    start: int | None = None
    """Offsets into `Case.text`, where the file marks the words. A truth TSV does not."""
    end: int | None = None
    role: str | None = None
    group: str | None = None
    chain: str | None = None
    """The whole path where `name` is only its leading part: `eArrivalCity:eCity` for `eArrivalCity`."""

    @property
    def label(self) -> str:
        return entity_label(self.name, self.group, self.role)

    @property
    def stated_value(self) -> Json:
        """`value`, else `canonical`. `""` accepts any; `None` leaves it to the words."""
        return self.canonical if self.value is None else self.value

    @property
    def value_or_literal(self) -> Json:
        """What Rasa takes for its value, and puts in a slot."""
        return self.literal if self.stated_value is None else self.stated_value

    @property
    def spellings(self) -> list[str]:
        """The texts that may stand for it in a sentence, the likeliest first."""
        forms = (self.literal, self.formatted_literal, self.stated_value)
        return [str(form) for form in forms if form != "" and isinstance(form, str | int | float)]

    @property
    def words(self) -> str:
        """The literal, else a plain value; `""` for a structure, and where any value will do."""
        return next(iter(self.spellings), "")
