"""Counts and times for Prometheus. No name or label comes from a caller."""

import os
from collections.abc import Iterator, Mapping

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"  # where each worker keeps its counts for the others
OUTCOMES = ("selected", "offered", "transferred", "gave_up", "bye", "hung_up")
SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5)
GAUGES = {
    "picks_undelivered": "Picks that the webhook has yet to take.",
    "problems": "Entries in the list of problems that /health gives.",
    "rows": "Rows in the catalogue that is being served.",
}


class Metrics:
    """One worker's counts. Where workers share a folder, `text` adds up those of them all."""

    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        self.calls = Counter("askwise_calls", "Calls started.", registry=registry)
        self.picks = Counter("askwise_picks", "Picks stored for the webhook.", registry=registry)
        self.turns = Histogram(
            "askwise_turn_seconds",
            "Time to answer a caller's turn, not counting speech recognition.",
            buckets=SECONDS,
            registry=registry,
        )
        ended = Counter("askwise_outcomes", "Calls ended.", ["outcome"], registry=registry)
        self._outcomes = {outcome: ended.labels(outcome) for outcome in OUTCOMES}

    def count_ending(self, outcome: str) -> None:
        self._outcomes["hung_up" if outcome == "searching" else outcome].inc()

    def text(self, gauges: Mapping[str, float]) -> bytes:
        """`gauges` are read at the moment of asking, so they need no adding up."""
        counts = self._registry
        if SHARED_FOLDER in os.environ:
            counts = CollectorRegistry()
            MultiProcessCollector(counts)  # type: ignore[no-untyped-call]
        return generate_latest(counts) + generate_latest(_Gauges(gauges))


class _Gauges(Collector):
    def __init__(self, values: Mapping[str, float]) -> None:
        self._values = values

    def collect(self) -> Iterator[Metric]:
        for name, value in self._values.items():
            yield GaugeMetricFamily(f"askwise_{name}", GAUGES[name], value)
