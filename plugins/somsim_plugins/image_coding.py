"""Coding a picture: each block of pixels is sent as the number of its winner."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from somsim.plugin import (
    Array,
    Dataset,
    Fraction,
    InputPath,
    Metric,
    Range,
    Table,
    Trial,
    Undefined,
    match,
)
from somsim_plugins.metrics.damage import index_bits
from somsim_plugins.pictures import WHITE, png, read_picture


@dataclass(frozen=True, kw_only=True)
class Blocks(Table):
    """A row for each block, in reading order, with the picture that they were cut from."""

    pixels: Array
    side: int
    flip: float


class ImageBlocks(Dataset):
    """The square blocks of a picture. Each run writes the decoded picture, also after noise."""

    kind = "image_blocks"

    path: InputPath
    """The picture, relative to the scenario."""
    block: Annotated[int, Range(1, 64)] = 4
    """The side of a block in pixels. The last row and column repeat to fill whole blocks."""
    colour: bool = True
    """Keep the colours of a picture that has any. Otherwise only its brightness is coded."""
    flip: Fraction = 0.01
    """The probability with which the noisy channel flips each bit of a winner's number."""
    scale: Literal["none"] = "none"
    """Pixels keep their values from 0 to 255."""

    def read(self) -> Table:
        pixels, side = read_picture(self.path, self.colour), self.block
        height, width, channels = pixels.shape
        padded = np.pad(pixels, ((0, -height % side), (0, -width % side), (0, 0)), "edge")
        blocks = padded.reshape(len(padded) // side, side, -1, side, channels).swapaxes(1, 2)
        values = blocks.astype(np.float32, order="C").reshape(-1, side * side * channels)
        colours = "rgb" if channels == 3 else [""]
        names = [f"y{y}x{x}{c}" for y in range(side) for x in range(side) for c in colours]
        return Blocks(values, names, named=True, pixels=pixels, side=side, flip=self.flip)

    def outputs(self, trial: Trial) -> dict[str, Any]:
        files = {"decoded.png": png(_decoded(trial, noisy=False))}
        with suppress(Undefined):
            files["decoded_noisy.png"] = png(_decoded(trial, noisy=True))
        return files


class PSNR(Metric):
    """The peak signal-to-noise ratio of the whole decoded picture, in decibels."""

    kind = "psnr"
    better = "higher"

    def measure(self, trial: Trial) -> float:
        return _psnr(trial, noisy=False)


class NoisyPSNR(Metric):
    """The same as `psnr`, after the winners' numbers have crossed the noisy channel."""

    kind = "noisy_psnr"
    better = "higher"

    def measure(self, trial: Trial) -> float:
        return _psnr(trial, noisy=True)


def _blocks(trial: Trial) -> Blocks:
    if not isinstance(trial.table, Blocks):
        raise Undefined("the distribution is not `image_blocks`")
    return trial.table


def _psnr(trial: Trial, noisy: bool) -> float:
    blocks = _blocks(trial)
    differences = np.subtract(_decoded(trial, noisy), blocks.pixels, dtype=np.int32)
    error = np.square(differences, out=differences).mean()
    if error == 0:
        raise Undefined("the decoded picture is exact")
    bits = (len(trial.weights) - 1).bit_length() / blocks.side**2
    trial.notes.append(f"{bits:.3g} bits a pixel" + f", flipping {blocks.flip:g}" * noisy)
    return 10 * np.log10(WHITE**2 / error)


def _decoded(trial: Trial, noisy: bool) -> Array:
    blocks = _blocks(trial)
    if trial.rows.count == len(blocks.values):
        numbers = trial.winners
    else:
        numbers = match(trial.net.rows(blocks, trial.rows.threads), trial.weights).winners
    if noisy:
        rng = trial.rng("channel")
        for bit in range(index_bits(len(trial.weights))):
            numbers = numbers ^ (rng.random(len(numbers)) < blocks.flip) * (1 << bit)
    (height, width, channels), side = blocks.pixels.shape, blocks.side
    codes = trial.net.weights.round().clip(0, WHITE).astype(np.uint8)
    tiles = codes[numbers].reshape(-(-height // side), -1, side, side, channels).swapaxes(1, 2)
    return tiles.reshape(len(tiles) * side, -1, channels)[:height, :width]
