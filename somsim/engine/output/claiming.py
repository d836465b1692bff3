"""Choosing an output folder, and keeping other runs out of it."""

import itertools
from contextlib import suppress
from pathlib import Path
from typing import Any

from somsim.engine.output import journal
from somsim.engine.output.run_files import safe_name
from somsim.errors import SomsimError
from somsim.files import DRAFTS

_LOCK = ".lock"


def refuse_if_used(path: Path, resume: bool = False) -> None:
    """Refuse a folder that holds anything, unless it is one of ours and is to be resumed."""
    try:
        if not path.exists() or all(f.name == _LOCK or f.match(DRAFTS) for f in path.iterdir()):
            return
    except NotADirectoryError:
        raise SomsimError(f"{path} is a file, not a folder. Choose another.") from None
    except OSError as error:
        raise SomsimError(f"cannot use {path}: {error.strerror}") from None
    ours = (path / journal.NAME).is_file()
    if not (ours and resume):
        lacking = " and holds no runs to resume" * resume
        remedy = "Choose another" + ", or continue its runs with --resume" * ours
        raise SomsimError(f"{path} is not an empty folder{lacking}. It is left as it is. {remedy}.")


def latest_numbered(parent: Path, name: str) -> Path | None:
    folders = _numbered(parent, name)
    return folders[max(folders)] if folders else None


def new_numbered(parent: Path, name: str) -> Path:
    """Create the folder NAME-1, NAME-2, ... under `parent` that follows the latest."""
    numbers = itertools.count(max(_numbered(parent, name), default=0) + 1)
    return next(filter(_make, (parent / f"{safe_name(name)}-{number}" for number in numbers)))


def _numbered(parent: Path, name: str) -> dict[int, Path]:
    ends = ((p.name.removeprefix(f"{safe_name(name)}-"), p) for p in parent.glob("*-*"))
    return {int(end): path for end, path in ends if end.isdecimal()}


def _make(path: Path) -> bool:
    """Create a folder, and tell whether it is new."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            path.mkdir()
            return True
    except OSError as error:
        raise SomsimError(f"cannot create {path}: {error.strerror}") from None
    return False


def claim(path: Path) -> Any:
    """Return a lock of the operating system, which ends with the process however that ends."""
    import locket

    _make(path)
    lock = locket.lock_file(str(path.resolve() / _LOCK), timeout=0)
    try:
        lock.acquire()
    except locket.LockError:
        raise SomsimError(
            f"another run is writing to {path}. Wait for it, or choose another folder."
        ) from None
    except OSError as error:
        raise SomsimError(f"cannot write to {path}: {error.strerror}") from None
    return lock
