"""The files of one run, and its entry in the journal."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from somsim.engine.outcome import Outcome, Run, Scores, as_text
from somsim.errors import SomsimError
from somsim.files import synced, whole
from somsim.network.file import save_network
from somsim.signals.source import Source
from somsim.text import as_cell

_RECORDED = ("units", "signals", "streamed", "seconds", "history", "path")
# Waiting for the disk would be most of a shorter run. If a power cut spoils its files, the
# journal's record of their sizes has it run again.
_WORTH_SYNCING_SECONDS = 1.0


def safe_name(name: str) -> str:
    """Return a form of a user's name that is one harmless file name on any system."""
    return re.sub(r"[^\w.-]+", "_", name).encode()[:80].decode(errors="ignore").strip(".") or "_"


def place(run: Run) -> str:
    # The number keeps apart the names that differ only in case or in unsafe characters.
    return f"runs/{run.number}-{safe_name(run.model_name)}-{safe_name(run.distribution_name)}"


def write(folder: Path, outcome: Outcome, source: Source | None) -> dict[str, Any]:
    """Write the files of a run under the output folder, and return its entry for the journal."""
    with synced((outcome.seconds or 0) > _WORTH_SYNCING_SECONDS):
        written = _write_files(folder, outcome, source)
    entry = {"run": outcome.run.number} | {key: getattr(outcome, key) for key in _RECORDED}
    entry |= {"values": outcome.scores.values, "notes": outcome.scores.notes}
    entry["files"] = {name: (folder / name).stat().st_size for name in written}
    return entry | ({"error": str(outcome.error)} if outcome.error else {})


def _write_files(folder: Path, outcome: Outcome, source: Source | None) -> list[str]:
    here, written = place(outcome.run), []

    def file(name: str) -> Path:
        written.append(f"{here}/{name}")
        return folder / written[-1]

    if net := outcome.network:
        save_network(net, file("network.npz"))
        resolved = {"model": net.model, "distribution": outcome.run.distribution.described()}
        _write(file("resolved.json"), json.dumps(resolved, indent=2, default=str) + "\n")
        outcome.path = written[0]
        if outcome.history:
            write_rows(file("history.csv"), outcome.history)
        if source and source.table is not None:
            from somsim.csv_files import write_csv
            from somsim.network.assignment import assignment

            held_out, threads = source.held_out, source.rows.threads
            lines = assignment(net, [source.table], held_out, found=source.found, threads=threads)
            write_csv(file("assignment.csv"), lines)
        for name, content in outcome.outputs.items():
            _write(file(f"outputs/{safe_name(name)}"), content)
    return written


def intact(folder: Path, entry: dict[str, Any]) -> bool:
    """Tell whether all the files of a run are there, at their full size."""
    try:
        return all((folder / name).stat().st_size == size for name, size in entry["files"].items())
    except OSError:
        return False


def outcome_of(folder: Path, run: Run, entry: dict[str, Any]) -> Outcome:
    return Outcome(
        run,
        folder.absolute() / place(run) / "network.npz" if entry["path"] else None,
        scores=Scores(entry["values"], entry["notes"]),
        error=SomsimError(entry["error"]) if "error" in entry else None,
        **{key: entry[key] for key in _RECORDED},
    )


def write_rows(path: Path, rows: list[dict[str, Any]]) -> None:
    names = dict.fromkeys(name for row in rows for name in row)
    _write(path, {name: [row.get(name) for row in rows] for name in names})


def _write(path: Path, content: bytes | str | Mapping[str, Iterable[Any]]) -> None:
    if isinstance(content, Mapping):
        text = io.StringIO()
        lines = [content, *zip(*content.values(), strict=True)]
        csv.writer(text).writerows(map(_cell, line) for line in lines)
        content = text.getvalue()
    with whole(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def _cell(value: Any) -> Any:
    return as_cell(as_text(value)) if isinstance(value, str | list | dict) else value
