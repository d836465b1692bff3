"""Writing files so that they appear whole or not at all."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import IO

from somsim.errors import Halt, SomsimError

DRAFTS = ".*.part"
"""The names of files that are being written, or were when their process was killed."""

_syncing = ContextVar("syncing", default=True)


@contextmanager
def synced(wait: bool) -> Iterator[None]:
    """Say whether `whole` waits for the disk. If not, a file outlasts a kill but no power cut."""
    token = _syncing.set(wait)
    try:
        yield
    finally:
        _syncing.reset(token)


@contextmanager
def whole(path: Path) -> Iterator[IO[bytes]]:
    """Open a binary file that takes the place of `path` only once it is complete."""
    draft = path.with_name(DRAFTS.replace("*", secrets.token_hex(6)))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                yield file
                if _syncing.get():
                    file.flush()
                    os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Halt(f"cannot write {path}: {error.strerror or error}") from None


def refuse_to_replace(path: Path, inputs: Iterable[Path | None], force: bool) -> None:
    """Keep an output from replacing an input under any name, or unless forced any other file."""
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        return
    if any(given and given.exists() and path.samefile(given) for given in inputs):
        raise SomsimError(f"{path} is an input, and is never replaced. Choose another name.")
    if not path.is_file():
        raise SomsimError(f"{path} is a folder or a device. Give the name of a file.")
    if not force:
        raise SomsimError(f"{path} exists. Choose another name, or replace it with --force.")


def with_parts(tables: Iterable[Path | None]) -> Iterator[Path]:
    """Yield the tables, and of one that is a folder the parts that an output could replace."""
    for table in filter(None, tables):
        yield table
        yield from table.rglob("*.[cC][sS][vV]")


def write_text(path: Path, text: str) -> None:
    with whole(path) as file:
        file.write(text.encode())
