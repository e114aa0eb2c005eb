"""Prints results as Markdown tables."""

import math


def rounded(number):
    """Three significant digits, without an exponent."""
    decimals = 2 - math.floor(math.log10(abs(number))) if number else 0
    return f"{round(number, decimals):,.{max(decimals, 0)}f}"


def milliseconds(seconds):
    return f"{rounded(seconds * 1000)} ms"


def mebibytes(size):
    return f"{rounded(size / 2**20)} MiB"


def percent(share):
    return f"{rounded(share * 100)}%"


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def table(*headings):
    print()
    row(*headings)
    row(*["---"] * len(headings))


def comparison(title):
    table(title, "cAdvisor", "Plimsoll", "Times better")


def compare(label, theirs, ours, unit, more_is_better=False):
    factor = ours / theirs if more_is_better else theirs / ours
    row(label, unit(theirs), unit(ours), f"{factor:.1f}")


def request_label(target, headers):
    return f"`{target}`" + (", gzip" if headers else "")
