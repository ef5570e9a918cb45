"""Prometheus metrics, summed over the workers.

The counts are in shared memory that has no name, so nothing on disk can be cleaned away from under
them. Each worker writes to a table of its own, and so needs no lock. One that replaces a dead
worker carries on in a table that no living worker has.
"""

import os
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from multiprocessing import active_children
from multiprocessing.sharedctypes import RawArray
from typing import Any

import numpy as np
from numpy.typing import NDArray
from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString
from starlette.responses import Response

_BUCKETS = 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, float("inf")
# There must be as many of these as of `_BUCKETS`.
_WAIT_BUCKETS = 0.5, 1, 2, 3, 5, 10, 15, 20, 30, 60, 120, 300, float("inf")
_WAITS = b"waits"
_LABELS = "route", "bundle", "bot"
_SERIES = np.dtype([("key", "S160"), ("seconds", "f8"), ("counts", "i8", len(_BUCKETS))])
_MOST_SERIES = 2048  # in a table; the last stands for all that come after
_LONGEST_NAME = 24  # in characters, of up to four bytes each


class Metrics:
    def __init__(self, workers: int = 1) -> None:
        tables = 1 if workers == 1 else 2 * workers  # a restart starts before it stops
        self._memory = RawArray("B", tables * _MOST_SERIES * _SERIES.itemsize)
        self._owners = RawArray("q", tables)
        self._turns = cycle(range(tables))
        self._take(0)

    def __getstate__(self) -> tuple[Any, Any, int]:
        """Each worker that is started gets a copy, and with it the next table that is free."""
        alive = {child.pid for child in active_children()}
        turns = islice(self._turns, len(self._owners))
        table = next((n for n in turns if self._owners[n] not in alive), 0)
        return self._memory, self._owners, table

    def __setstate__(self, state: tuple[Any, Any, int]) -> None:
        self._memory, self._owners, table = state
        self._owners[table] = os.getpid()
        self._take(table)

    def _take(self, table: int) -> None:
        self._all = np.frombuffer(self._memory, _SERIES)
        self._own = self._all.reshape(-1, _MOST_SERIES)[table]
        self._rows = {key: row for row, key in enumerate(self._own["key"].tolist()) if key}
        self._own["key"][self._rows.setdefault(_WAITS, len(self._rows))] = _WAITS

    def count(self, route: str, bundle: str, bot: str, status: int, seconds: float) -> None:
        bot = re.sub(r"\.[0-9]+$", ".x", bot)  # the dial has endless settings
        key = f"{status} {route} {bundle} {bot[:_LONGEST_NAME]}".encode(errors="replace")
        if key not in self._rows and len(self._rows) >= _MOST_SERIES - 1:
            key = b"0 other  "
        self._add(key, seconds, _BUCKETS)

    def count_wait(self, seconds: float) -> None:
        """Record how long a seeker waited before being paired."""
        self._add(_WAITS, seconds, _WAIT_BUCKETS)

    def _add(self, key: bytes, seconds: float, buckets: Sequence[float]) -> None:
        row = self._rows.setdefault(key, len(self._rows))
        self._own["key"][row] = key
        self._own["seconds"][row] += seconds
        self._own["counts"][row, bisect_left(buckets, seconds)] += 1

    def collect(self) -> Iterator[Metric]:
        requests, errors = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()
        seconds = defaultdict[tuple[str, ...], float](float)
        buckets: dict[tuple[str, ...], NDArray[np.int64]] = {}
        for key, spent, counts in self._all[self._all["counts"].any(1)]:
            if key == _WAITS:
                continue
            status, *words = key.decode().split(" ", len(_LABELS))
            labels = tuple(words)
            requests[*labels, status] += counts.sum()
            errors[labels] += counts.sum() if int(status) >= 400 else 0
            seconds[labels] += spent
            buckets[labels] = buckets.get(labels, 0) + counts.cumsum()

        yield _counter("requests", "Requests answered.", (*_LABELS, "status"), requests)
        yield _counter("errors", "Those with a status from 400 up.", _LABELS, errors)
        times = HistogramMetricFamily(
            "doublecross_request_seconds", "Time to answer.", labels=_LABELS
        )
        for labels, counts in buckets.items():
            bounds = zip(map(floatToGoString, _BUCKETS), counts.tolist(), strict=True)
            times.add_metric(labels, list(bounds), seconds[labels])
        yield times

    def response(self, live: Sequence[Metric] | None) -> Response:
        """`live` has the store's gauges, if there is a store."""
        families = [*self.collect(), *([*live, self._waits()] if live else [])]
        return Response(generate_latest(_Collected(families)), media_type=CONTENT_TYPE_LATEST)

    def _waits(self) -> Metric:
        rows = self._all[self._all["key"] == _WAITS]
        counts = rows["counts"].sum(0).cumsum().tolist()
        return HistogramMetricFamily(
            "doublecross_match_wait_seconds",
            "How long a seeker waited to be paired.",
            list(zip(map(floatToGoString, _WAIT_BUCKETS), counts, strict=True)),
            float(rows["seconds"].sum()),
        )


class _Collected(Collector):
    def __init__(self, families: list[Metric]) -> None:
        self._families = families

    def collect(self) -> list[Metric]:
        return self._families


def _counter(
    name: str, meaning: str, names: tuple[str, ...], counts: Counter[tuple[str, ...]]
) -> Metric:
    family = CounterMetricFamily(f"doublecross_{name}", meaning, labels=names)
    for labels, count in counts.items():
        family.add_metric(labels, count)
    return family
