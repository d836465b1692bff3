"""The output folder, which one run claims and no other writes to."""

import csv
import io
import itertools
import platform
import re
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from somsim.engine.outcome import Outcome
from somsim.engine.scenario import Scenario
from somsim.errors import SomsimError
from somsim.files import as_cell, whole, write_text
from somsim.signals.source import Source

_CLAIM = ".claim"


class Folder:
    """Holds results.csv, scenario.toml, and under runs/ a folder for each run."""

    def __init__(self, path: Path, scenario: Scenario) -> None:
        """Claim `path`, which must be new or empty, and record the scenario in it."""
        self.path = path
        refuse_if_used(path)
        try:
            path.mkdir(parents=True, exist_ok=True)
            (path / _CLAIM).touch(exist_ok=False)
        except FileExistsError:
            raise SomsimError(f"another run is writing to {path}. Choose another folder.") from None
        except OSError as error:
            raise SomsimError(f"cannot create {path}: {error.strerror}") from None
        self._write_scenario(scenario)

    @classmethod
    def numbered(cls, parent: Path, name: str, scenario: Scenario) -> "Folder":
        """Claim the first folder NAME-1, NAME-2, ... under `parent` that does not exist."""
        for number in itertools.count(1):
            path = parent / f"{safe_name(name)}-{number}"
            try:
                path.mkdir(parents=True)
            except FileExistsError:
                continue
            except OSError as error:
                raise SomsimError(f"cannot create {path}: {error.strerror}") from None
            break
        return cls(path, scenario)

    def _write_scenario(self, scenario: Scenario) -> None:
        import tomli_w

        versions = {name: version(name) for name in ("somsim", "numpy", "numba")}
        versions["python"] = platform.python_version()
        described = scenario.replace(versions=versions).described()
        write_text(self.path / "scenario.toml", tomli_w.dumps(described))

    def write_run(self, outcome: Outcome, source: Source) -> str:
        """Write a run's files, and return the path of its network within the folder."""
        run, net = outcome.run, outcome.network
        assert net is not None
        # The number keeps apart the names that differ only in case or in unsafe characters.
        name = f"{run.number}-{safe_name(run.model_name)}-{safe_name(run.distribution_name)}"
        place = self.path / "runs" / name
        net.save(place / "network.npz")
        files = {safe_name(file): content for file, content in outcome.outputs.items()}
        files = {f"outputs/{file}": content for file, content in files.items()}
        if outcome.history:
            files["history.csv"] = _columns(outcome.history)
        if source.table is not None:
            from somsim.csv_files import write_csv
            from somsim.network.assignment import assignment

            write_csv(place / "assignment.csv", assignment(net, [source.table], source.held_out))
        for file, content in files.items():
            _write(place / file, content)
        return f"runs/{name}/network.npz"

    def write_results(self, rows: list[dict[str, Any]]) -> None:
        if rows:
            _write(self.path / "results.csv", _columns(rows))
        (self.path / _CLAIM).unlink()


def refuse_if_used(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise SomsimError(f"{path} is not an empty folder, and is left as it is. Choose another.")


def safe_name(name: str) -> str:
    """Return a form of a user's name that is one harmless file name on any system."""
    return re.sub(r"[^\w.-]+", "_", name)[:50].strip(".") or "_"


def _columns(rows: list[dict[str, Any]]) -> dict[str, list[Any]]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


def _write(path: Path, content: bytes | str | Mapping[str, Iterable[Any]]) -> None:
    if isinstance(content, Mapping):
        text = io.StringIO()
        for line in itertools.chain([content], zip(*content.values(), strict=True)):
            csv.writer(text).writerow([as_cell(c) if isinstance(c, str) else c for c in line])
        content = text.getvalue()
    with whole(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
