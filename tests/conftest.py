import os
import random
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from somsim.cli import main

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def same_draws(request, monkeypatch):
    """A test's random numbers, and the seeds that somsim draws, do not depend on earlier tests."""
    monkeypatch.setattr("somsim.signals.seeds.secrets.randbelow", random.Random(0).randrange)
    if hasattr(request.module, "RNG"):
        monkeypatch.setattr(request.module, "RNG", np.random.default_rng(1))


@pytest.fixture(scope="session")
def reference():
    """The folder of public reference files, which are not part of the project."""
    folder = os.environ.get("SOMSIM_REFERENCE_DATA")
    if not folder:
        pytest.skip("SOMSIM_REFERENCE_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def scenarios():
    return Path(__file__).parents[1] / "scenarios"


class Ended(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Run `somsim ARGUMENTS` in this process, in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["somsim", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Ended(stopped.value.code or 0, *capsys.readouterr())

    return command
