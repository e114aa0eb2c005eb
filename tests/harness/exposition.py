"""Reads Prometheus' text format."""

import re
from dataclasses import dataclass

from prometheus_client.parser import text_string_to_metric_families


@dataclass
class Exposition:
    types: dict  # by family
    values: dict  # by (family, labels)
    stamped: set  # the keys of `values` that have a timestamp

    def find(self, family, **labels):
        """The values of the family's series that have these labels."""
        return [
            value
            for (name, own), value in self.values.items()
            if name == family and labels.items() <= own
        ]


def parse(text, keep_empty_labels=False):
    """To Prometheus an empty label is no label, so by default those are dropped."""
    types = dict(re.findall(r"^# TYPE (\S+) (\S+)$", text, re.MULTILINE))
    page = Exposition(types, {}, set())
    # The parser renames counters that do not end in _total, unless it is not told their type.
    for family in text_string_to_metric_families(re.sub(r"(?m)^#.*\n", "", text)):
        for sample in family.samples:
            labels = (pair for pair in sample.labels.items() if pair[1] or keep_empty_labels)
            key = (sample.name, frozenset(labels))
            assert key not in page.values, f"{key} repeats"
            page.values[key] = sample.value
            if sample.timestamp is not None:
                page.stamped.add(key)
    return page
