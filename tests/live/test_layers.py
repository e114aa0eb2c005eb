"""Includes point one way: service, api, machine, platform."""

import re

import pytest

from harness.program import REPOSITORY

LAYERS = ["platform", "machine", "api", "service"]


def includes(layer):
    """(file, what it includes) for the layer's sources."""
    found = [
        (path.relative_to(REPOSITORY).as_posix(), included)
        for path in (REPOSITORY / layer).rglob("*.[ch]pp")
        for included in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.M)
    ]
    assert found
    return found


@pytest.mark.parametrize("layer", LAYERS)
def test_no_include_points_up(layer):
    forbidden = (*(f"{name}/" for name in LAYERS[LAYERS.index(layer) + 1 :]), "tests/", "../")
    assert [each for each in includes(layer) if each[1].startswith(forbidden)] == []


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_networking_stays_in_the_service_and_the_client(layer):
    users = {file for file, name in includes(layer) if re.match("boost/(asio|beast)", name)}
    assert users <= {"platform/http_client.cpp"}


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_no_preprocessor_conditions_above_the_platform(layer):
    sources = (REPOSITORY / layer).rglob("*.[ch]pp")
    assert [path for path in sources if re.search(r"^\s*#\s*if", path.read_text(), re.M)] == []
