"""Whether the columns that seem to matter most are those that people in SGD had wishes for.

python benchmarks/interest.py SGD_FOLDER [train|dev]

A service's table is the distinct results of its first search intent. A dialogue's slots are those
for which the person gave a value in that intent. Of `dev`, seven services count.
"""

import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from askwise.cli._shared import print_table
from askwise.runtime.task import load

UNSEEN = ("Flights_3", "Hotels_4", "Media_2", "Movies_2", "Restaurants_2", "Services_4", "Travel_1")


class Service(NamedTuple):
    rows: dict[str, dict[str, str]]  # by their JSON
    given: list[set[str]]  # for each dialogue


def search_intents(split: Path) -> dict[str, str]:
    intents = {}
    for service in json.loads((split / "schema.json").read_text()):
        searches = [each["name"] for each in service["intents"] if not each["is_transactional"]]
        if searches:
            intents[service["service_name"]] = searches[0]
    return intents


def read_services(split: Path, intents: dict[str, str]) -> dict[str, Service]:
    services: dict[str, Service] = defaultdict(lambda: Service({}, []))
    for file in sorted(split.glob("dialogues_*.json")):
        for dialogue in json.loads(file.read_text()):
            given = defaultdict(set)
            for frame in (frame for turn in dialogue["turns"] for frame in turn["frames"]):
                name = frame["service"]
                if name not in intents:
                    continue
                if frame.get("service_call", {}).get("method") == intents[name]:
                    results = frame["service_results"]
                    services[name].rows.update({json.dumps(row): row for row in results})
                if frame.get("state", {}).get("active_intent") == intents[name]:
                    values = frame["state"]["slot_values"]
                    given[name] |= {slot for slot in values if values[slot] != ["dontcare"]}
            for name, slots in given.items():
                services[name].given.append(slots)
    return {name: service for name, service in sorted(services.items()) if service.rows}


def score(service: Service, folder: Path) -> tuple[list[str], list[str], list[float]]:
    """The first two questions, the withheld columns, and three shares of questions."""
    (table := folder / "table.json").write_text(json.dumps(list(service.rows.values())))
    catalogue, _ = load(table)
    first = [column.name for column in sorted(catalogue.slots, key=lambda c: -c.interest)[:2]]
    rates = {name: mean(name in slots for slots in service.given) for name in catalogue.columns}
    ever = mean(rates[name] > 0 for name in first)
    best = mean(sorted(rates.values())[-2:])
    withheld = list(catalogue.omissions.columns)
    return first, withheld, [ever, mean(rates[name] for name in first), best]


def main(corpus: Path, split: str) -> None:
    intents = search_intents(corpus / split)
    if split == "dev":
        intents = {name: intents[name] for name in UNSEEN}
    rows, shares = [], []
    with tempfile.TemporaryDirectory() as folder:
        for name, service in read_services(corpus / split, intents).items():
            first, withheld, own = score(service, Path(folder))
            rows.append([name, ", ".join(first), *(f"{s:.0%}" for s in own), ", ".join(withheld)])
            shares.append(own)
    rows.append(["Mean", "", *(f"{mean(each):.0%}" for each in zip(*shares, strict=True)), ""])
    header = ["Service", "First questions", "Given by anyone", "In the same dialogue", "At best"]
    print_table([*header, "Withheld"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "dev")
