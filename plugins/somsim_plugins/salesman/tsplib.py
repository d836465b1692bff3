"""TSPLIB files, and the whole-numbered distances that they define."""

import math
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from somsim.plugin import Array, SomsimError

Lines = list[tuple[int, list[str]]]
_KEYWORD = re.compile(r"([A-Za-z_]+)\s*(?::\s*(.*))?")
LARGEST_COORDINATE = 1e12


def _squares(a: Array, b: Array) -> Array:
    return np.square(a - b).sum(axis=1)


def _geographic(a: Array, b: Array) -> Array:
    """Coordinates are degrees.minutes. The constants are TSPLIB's, its short pi too."""
    (lat_a, lon_a), (lat_b, lon_b) = (
        (3.141592 * (np.trunc(p) + 5 * (p - np.trunc(p)) / 3) / 180).T for p in (a, b)
    )
    east = np.cos(lon_a - lon_b)
    cosine = ((1 + east) * np.cos(lat_a - lat_b) - (1 - east) * np.cos(lat_a + lat_b)) / 2
    return np.floor(6378.388 * np.arccos(cosine.clip(-1, 1)) + 1)


DISTANCES: dict[str, Callable[[Array, Array], Array]] = {
    "EUC_2D": lambda a, b: np.floor(np.sqrt(_squares(a, b)) + 0.5),
    "EUC_3D": lambda a, b: np.floor(np.sqrt(_squares(a, b)) + 0.5),
    "CEIL_2D": lambda a, b: np.ceil(np.sqrt(_squares(a, b))),
    "ATT": lambda a, b: np.ceil(np.sqrt(_squares(a, b) / 10)),
    "GEO": _geographic,
}


def read_cities(path: Path) -> tuple[Array, Array, str]:
    """Return the cities' numbers, their coordinates, and the name of their distance."""
    keys, sections = _parse(path)
    problem, rule = keys.get("TYPE", "TSP"), keys.get("EDGE_WEIGHT_TYPE")
    if problem != "TSP":
        raise SomsimError(f"{path} has the TYPE {problem}. Only a TSP can be read as cities.")
    if rule == "EXPLICIT":
        raise SomsimError(
            f"{path} lists distances (EDGE_WEIGHT_TYPE: EXPLICIT) and no coordinates to measure "
            "them by. A network needs the cities' positions: use an instance such as EUC_2D."
        )
    if rule not in DISTANCES:
        found = f"the EDGE_WEIGHT_TYPE {rule}" if rule else "no EDGE_WEIGHT_TYPE line"
        raise SomsimError(f"{path} has {found}. It must be one of {', '.join(DISTANCES)}.")
    if sections.get("FIXED_EDGES_SECTION"):
        raise SomsimError(f"{path} has a FIXED_EDGES_SECTION, which a network cannot obey.")
    cities: dict[int, list[float]] = {}
    axes = 3 if rule == "EUC_3D" else 2
    for line, words in sections.get("NODE_COORD_SECTION", []):
        try:
            number, place = int(words[0]), [float(word) for word in words[1:]]
        except ValueError:
            number, place = 0, []
        if len(place) != axes or not math.hypot(*place) <= LARGEST_COORDINATE:
            raise SomsimError(
                f"{path}, line {line}: expected a city's number and {axes} coordinates within "
                f"±{LARGEST_COORDINATE:g}, not {' '.join(words)!r:.60}"
            )
        if cities.setdefault(number, place) is not place:
            raise SomsimError(f"{path}, line {line}: there is already a city {number}")
    if not cities:
        raise SomsimError(f"{path} has no cities in a NODE_COORD_SECTION")
    if keys.get("DIMENSION", str(len(cities))).lstrip("0") != str(len(cities)):
        raise SomsimError(
            f"{path} has {len(cities):,} cities, but its DIMENSION is {keys['DIMENSION']}. "
            "It may be cut short."
        )
    return np.array(list(cities)), np.array(list(cities.values())), rule


def read_tour(path: Path, numbers: Array) -> Array:
    """Return the first tour of a file, as places in `numbers`."""
    lines = _parse(path)[1].get("TOUR_SECTION", [])
    visits = [word for _, words in lines for word in words] + ["-1"]
    places = {str(number): place for place, number in enumerate(numbers)}
    tour = [places.get(word, -1) for word in visits[: visits.index("-1")]]
    if sorted(tour) != list(range(len(numbers))):
        raise SomsimError(
            f"{path} must have a TOUR_SECTION that visits each of the {len(numbers):,} cities once"
        )
    return np.array(tour)


def tour_text(numbers: Array, length: int) -> str:
    head = ["NAME: tour", f"COMMENT: length {length}", "TYPE: TOUR", f"DIMENSION: {len(numbers)}"]
    return "\n".join([*head, "TOUR_SECTION", *map(str, numbers), "-1", "EOF", ""])


def _parse(path: Path) -> tuple[dict[str, str], dict[str, Lines]]:
    """Return the first word after each keyword, and the numbered lines of each section."""
    import charset_normalizer

    try:
        text = str(charset_normalizer.from_path(path).best() or "")
    except OSError as error:
        raise SomsimError(f"cannot read {path}: {error.strerror}") from None
    keys: dict[str, str] = {}
    sections: dict[str, Lines] = {}
    section: Lines = []
    for number, line in enumerate(map(str.strip, text.upper().splitlines()), 1):
        if line == "EOF":
            break
        if keyword := _KEYWORD.fullmatch(line):
            if keyword[1].endswith("_SECTION"):
                section = sections.setdefault(keyword[1], [])
            elif keyword[2]:
                keys[keyword[1]] = keyword[2].split()[0]
        elif line and not line.startswith("#"):
            section.append((number, line.split()))
    return keys, sections
