"""Shapes for teaching, each within the unit square or cube."""

from typing import Annotated, Self

import numpy as np
from pydantic import model_validator

from somsim.plugin import Array, BadOption, Block, Generated, NonNegative, Positive, Range

CENTRE = 0.5


def _polar(radius: Array, angle: Array) -> Array:
    return CENTRE + np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


class Shape(Generated):
    """A shape that may be blurred."""

    noise: NonNegative = 0.0
    """The standard deviation of normal noise on each coordinate."""

    def _blurred(self, rng: np.random.Generator, signals: Array) -> Array:
        return rng.normal(signals, self.noise) if self.noise else signals


class Ring(Shape):
    """Uniform between two circles."""

    kind = "ring"

    inner: NonNegative = 0.3
    """The radius of the hole. 0 gives a disc, and that of `outer` a circle."""
    outer: Positive = 0.5
    """The outer radius."""

    @model_validator(mode="after")
    def _check_radii(self) -> Self:
        if self.inner > self.outer:
            raise BadOption("inner", f"must be at most `outer` ({self.outer}), not {self.inner}")
        return self

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        radius = np.sqrt(rng.uniform(self.inner**2, self.outer**2, count))
        return self._blurred(rng, _polar(radius, rng.uniform(0, 2 * np.pi, count)))


class Spirals(Shape):
    """Interlocked spirals. Each signal's target is the number of its arm."""

    kind = "spirals"

    arms: Annotated[int, Range(1, 1000)] = 2
    """How many spirals there are."""
    turns: Positive = 3.0
    """How often each winds round the centre. Signals are uniform in the angle."""

    def draw(self, rng: np.random.Generator, count: int) -> Block:
        arm, along = rng.integers(self.arms, size=count), rng.random(count)
        # A quarter turn's worth of radius keeps the arms apart at the centre.
        radius = 0.5 * (0.25 + along * self.turns) / (0.25 + self.turns)
        angle = 2 * np.pi * (along * self.turns + arm / self.arms)
        return Block(self._blurred(rng, _polar(radius, angle)), targets=arm)


class Sphere(Shape):
    """Uniform on the surface of a sphere, which no flat map covers without a tear."""

    kind = "sphere"

    dim: Annotated[int, Range(2, 10_000)] = 3
    """The number of coordinates."""

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        directions = rng.standard_normal((count, self.dim))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        return self._blurred(rng, CENTRE + 0.5 * directions)


class SwissRoll(Shape):
    """A sheet rolled up in three dimensions, nearly uniform in its area."""

    kind = "swiss_roll"

    turns: Positive = 1.5
    """How often the sheet winds round its axis."""

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        first, last = 1.5 * np.pi, (1.5 + 2 * self.turns) * np.pi
        # The length along the roll grows with the square of the angle.
        angle = np.sqrt(rng.uniform(first**2, last**2, count))
        section = _polar(0.5 * angle / last, angle)
        return self._blurred(rng, np.column_stack([section, rng.random(count)]))
