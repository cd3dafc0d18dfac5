"""The best one-to-one pairing of two small sets.

SciPy has this, but takes longer to import than a run takes to score, and works in floats.
"""

from collections.abc import Mapping

Pair = tuple[int, int]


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
