"""What an output folder was started with, and which of its runs are finished.

The journal is JSON, an entry a line. The first entry describes the scenario. A run's entry is
added after its files, so a run that has none is done again.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from somsim.errors import Halt, SomsimError
from somsim.files import write_text

NAME = "journal.jsonl"
FORMAT = "somsim journal"
VERSION = 1

_WITHOUT_EFFECT = ("title", "versions", "checkpoint_seconds", "observers")


def recorded_scenario(folder: Path) -> dict[str, Any] | None:
    """Return the scenario that a folder was started with, or None if it has no journal."""
    try:
        with (folder / NAME).open("rb") as file:
            header = json.loads(file.readline())
        if header["format"] != FORMAT or header["version"] > VERSION:
            raise ValueError("its format is another program's, or a later somsim's")
        return dict(header["scenario"])
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise SomsimError(f"cannot resume: {folder / NAME} is unreadable ({error})") from None


def entries(folder: Path) -> Iterator[dict[str, Any]]:
    with (folder / NAME).open("rb") as file:
        for line in file:
            with suppress(ValueError):  # a kill or a full disk may have cut a line short
                yield json.loads(line)


class Journal:
    """The journal of a folder that has been claimed."""

    def __init__(self, folder: Path, scenario: dict[str, Any]) -> None:
        """Start the journal, or read it if it was started with the same scenario."""
        self._folder, self._path = folder, folder / NAME
        self.runs: dict[int, dict[str, Any]] = {}
        self._started: dict[str, dict[str, str]] = {"inputs": {}, "code": {}}
        if (recorded := recorded_scenario(folder)) is None:
            header = {"format": FORMAT, "version": VERSION, "scenario": scenario}
            write_text(self._path, json.dumps(header) + "\n")
            return
        for change in _changes(_effective(recorded), _effective(scenario)):
            raise self.refusal(f"the scenario has changed: {change}")
        if (started := recorded["versions"]["somsim"]) != scenario["versions"]["somsim"]:
            raise self.refusal(f"somsim has changed from version {started}")
        for entry in entries(folder):
            if "run" in entry:
                self.runs[entry["run"]] = entry
            elif "inputs" in entry:
                self._started |= entry

    def changed_code(self, code: dict[str, str]) -> set[str]:
        """Return the plugins whose fingerprints differ from the record."""
        return {name for name, was in self._started["code"].items() if code.get(name, was) != was}

    def confirm_inputs(self, inputs: dict[str, str]) -> None:
        for name, fingerprint in self._started["inputs"].items():
            if inputs.get(name) != fingerprint:
                raise self.refusal(f"the data has changed: {name} is not what it was")

    def start(self, inputs: dict[str, str], code: dict[str, str]) -> None:
        """Record the fingerprints that hold for the runs from here on."""
        self.add({"inputs": inputs, "code": code}, "\n" * self._ends_in_mid_line())

    def add(self, entry: dict[str, Any], before: str = "") -> None:
        try:
            with self._path.open("ab") as file:
                file.write(f"{before}{json.dumps(entry)}\n".encode())
        except OSError as error:
            raise Halt(f"cannot write {self._path}: {error.strerror}") from None

    def _ends_in_mid_line(self) -> bool:
        with self._path.open("rb") as file:
            file.seek(-1, 2)
            return file.read() != b"\n"

    def refusal(self, reason: str) -> SomsimError:
        return SomsimError(
            f"cannot resume {self._folder}: {reason}. Undo that, or start anew in another folder."
        )


def _effective(scenario: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in scenario.items() if key not in _WITHOUT_EFFECT}
    order = {f"the order of the {key}": list(scenario[key]) for key in ("distributions", "models")}
    return dict(json.loads(json.dumps(kept | order)))


def _changes(old: Any, new: Any, key: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from _changes(old.get(name), new.get(name), f"{key}.{name}")
    elif old != new:
        was, now = ("unset" if value is None else json.dumps(value)[:200] for value in (old, new))
        yield f"{key[1:]} was {was} and is {now}"
