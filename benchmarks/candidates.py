"""How often a knowledge base offers the right entity for a gold name, and how often it offers it first.

    python benchmarks/candidates.py KB GOLD.jsonl... [--failures]

GOLD is in ELEVANT's format. A label counts if it is capitalised and the knowledge base has its entity,
by QID or else by title.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from stream_edl.kb.store import KnowledgeBase, open_kb
from stream_edl.text.names import name_keys


def gold_names(path: Path, kb: KnowledgeBase) -> Iterator[tuple[str, int]]:
    for line in path.read_text(encoding="utf-8").splitlines():
        document = json.loads(line)
        for label in document["labels"]:
            name = document["text"][slice(*label["span"])]
            if name[:1].isupper() and label["entity_id"].startswith("Q") and label.get("parent") is None:
                row = kb.find(label["entity_id"])
                if (row := kb.resolve(label["name"]) if row is None else row) is not None:
                    yield name, row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kb")
    parser.add_argument("gold", nargs="+", type=Path)
    parser.add_argument("--failures", action="store_true", help="list the names that fail")
    arguments = parser.parse_args()
    kb = open_kb(arguments.kb)
    for path in arguments.gold:
        labels = Counter(gold_names(path, kb))
        offered = first = 0
        for (name, row), times in labels.most_common():
            rows = kb.candidates(name_keys([name]))[1]["row"].tolist()
            offered += times * (row in rows)
            first += times * (rows[:1] == [row])
            if arguments.failures and rows[:1] != [row]:
                titles = [entity.title for entity in kb.entities([row, *rows[:1]])]
                print("outranked" if row in rows else "absent", times, name, *titles, sep="\t")
        total = labels.total()
        print(f"{path.stem}: {total} labels, recall {offered / total:.3f}, commonest {first / total:.3f}")


if __name__ == "__main__":
    main()
