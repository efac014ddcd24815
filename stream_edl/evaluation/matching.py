"""The best one-to-one pairing of two sets of clusters, which CEAF is defined by."""

from collections import defaultdict
from collections.abc import Mapping
from heapq import heappop, heappush


def best_pairing(overlaps: Mapping[int, Mapping[int, int]]) -> dict[int, int]:
    """A column for each row, so that the sum of `overlaps[row][column]` is greatest.

    This is the Hungarian method by shortest paths. It visits only the pairs that overlap, so it copes with
    more clusters than a matrix could hold. Rows and columns are numbered from 0.
    """
    # Each row may also stay single, by taking a negative column that no other row wants.
    gains = {row: {**columns, ~row: 0} for row, columns in overlaps.items()}
    price: dict[int, int] = defaultdict(int)
    owner: dict[int, int] = {}
    held: dict[int, int] = {}
    for newcomer in gains:
        reached: dict[int, tuple[int, int]] = {}
        frontier: list[tuple[int, bool, int, int]] = []
        row, cost = newcomer, 0
        while True:
            for column, gain in gains[row].items():
                heappush(frontier, (cost + price[column] - gain, column in owner, column, row))
            while frontier[0][2] in reached:
                heappop(frontier)
            distance, taken, column, row = heappop(frontier)
            reached[column] = distance, row
            if not taken:
                break
            row = owner[column]
            cost = distance - price[column] + gains[row][column]
        for passed, (nearer, _) in reached.items():
            price[passed] += distance - nearer
        while row != newcomer:
            owner[column] = row
            held[row], column = column, held[row]
            row = reached[column][1]
        owner[column], held[row] = row, column
    return {row: column for row, column in held.items() if column >= 0}
