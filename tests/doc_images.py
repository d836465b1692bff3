"""Make the pictures in docs/images: python tests/doc_images.py"""

import io
import re
import tempfile
from pathlib import Path

from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont
from terminals import Terminal

import somsim
from somsim.views.painters.paper import write
from somsim.views.pictures.picture import Picture

ROOT = Path(__file__).parents[1]
SCENARIOS, IMAGES = ROOT / "scenarios", ROOT / "docs" / "images"
BACKGROUND, FOREGROUND = "#14181f", "#d8dee9"
WIDTH, HEIGHT, MARGIN = 18, 36, 24
# Where each bit of a braille character lies.
BRAILLE = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


def photograph(screen):
    """Draw the characters that an emulated terminal holds."""
    lines = max(n for n, line in enumerate(screen.display) if line.strip()) + 1
    size = (screen.columns * WIDTH + 2 * MARGIN, lines * HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, BACKGROUND)
    pen = ImageDraw.Draw(image)
    fonts = [ImageFont.truetype(findfont(f"DejaVu Sans Mono:{w}"), 30) for w in ("normal", "bold")]
    for row in range(lines):
        for column, letter in screen.buffer[row].items():
            x, y = MARGIN + column * WIDTH, MARGIN + row * HEIGHT
            ink = _colour(letter.fg, FOREGROUND)
            pen.rectangle((x, y, x + WIDTH, y + HEIGHT), _colour(letter.bg, BACKGROUND))
            if "\u2800" <= letter.data <= "\u28ff":
                for bit, (across, down) in enumerate(BRAILLE):
                    if ord(letter.data) >> bit & 1:
                        centre = (x + (across + 0.5) * WIDTH / 2, y + (down + 0.5) * HEIGHT / 4)
                        pen.circle(centre, 2.8, ink)
            elif letter.data in ("▀", "▄"):
                top = y + HEIGHT / 2 * (letter.data == "▄")
                pen.rectangle((x, top, x + WIDTH, top + HEIGHT / 2), ink)
            else:
                pen.text((x, y), letter.data, ink, fonts[letter.bold])
    return image


def _colour(name, default):
    return {"default": default, "green": "#3fb27f"}.get(name, f"#{name}")


def dashboard():
    """Watch unfold.toml until the nets have followed the jump."""
    scenario = SCENARIOS / "unfold.toml"
    with (
        tempfile.TemporaryDirectory() as folder,
        Terminal("run", scenario, "--watch", columns=150, lines=30, cwd=folder) as terminal,
    ):
        terminal.until(lambda text: re.search(r" 100%.*\n.*to results", text))
        return photograph(terminal.screen)


def drawn(picture):
    write(picture, file := io.BytesIO(), "png")
    return Image.open(file)


def wine():
    net = somsim.fit(data := SCENARIOS / "wine.csv", label="cultivar", topology="hex", seed=1)
    pictures = [net.picture(kind, data) for kind in ("net", "umatrix", "labels")]
    return Picture([panel for picture in pictures for panel in picture.panels], [])


def keep(image, name, width, colours=48):
    image = image.convert("RGB").resize((width, width * image.height // image.width), Image.LANCZOS)
    image.quantize(colours, Image.Quantize.FASTOCTREE).save(IMAGES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    for paper in ("fritzke", "andrew"):
        keep(drawn(somsim.run(SCENARIOS / f"{paper}.toml").picture()), paper, 1300, 96)
    keep(drawn(wine()), "wine", 1400, 256)
    keep(dashboard(), "dashboard", 1800)
