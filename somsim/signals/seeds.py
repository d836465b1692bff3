"""Every random number comes from a run's seed and the role that it plays."""

import hashlib
import secrets

import numpy as np

# Seeds that somsim makes have at most 12 digits, which a spreadsheet keeps exactly.
_SEED_RANGE = 10**12


def _digest(seed: int, *role: str | int) -> int:
    key = "/".join(map(str, (seed, *role)))
    return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=16).digest())


def generator(seed: int, *role: str | int) -> np.random.Generator:
    """Return the generator for one role, which no other role's draws can shift."""
    return np.random.default_rng(_digest(seed, *role))


def repeat_seed(seed: int, repeat: int) -> int:
    """Return the seed of a repeat. The first keeps the scenario's, so any can be run alone."""
    return _digest(seed, "repeat", repeat) % _SEED_RANGE if repeat else seed


def new_seed() -> int:
    return secrets.randbelow(10**9)
