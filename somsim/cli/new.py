"""somsim new"""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from somsim.errors import SomsimError, suggestion

app = typer.Typer(help="Start a plugin or a scenario of your own.", no_args_is_help=True)

_PACKAGE = Path(__file__).parents[1]


def _shipped(in_wheel: str, in_checkout: str) -> Path:
    installed = _PACKAGE / in_wheel
    return installed if installed.is_dir() else _PACKAGE.parent / in_checkout


@app.command()
def plugin(
    folder: Annotated[Path, typer.Argument(help="A new folder. Its name becomes the plugin's.")],
) -> None:
    """Write an installable package with two models, a metric, a scenario and a passing test."""
    from somsim.engine.output.claiming import refuse_if_used
    from somsim.plugin.registry import installed
    from somsim.views.terminal import say

    name = re.sub(r"[- ]", "_", folder.resolve().name.lower()).removeprefix("somsim_")
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name):
        raise SomsimError(f"{name!r} cannot name a package. Use letters a to z, digits and dashes.")
    taken = [offer.provider for offer in installed().offers("model").get(name, [])]
    if name == "plugins" or "somsim" in taken:
        raise SomsimError(f"somsim itself uses the name {name!r}. Choose another.")
    refuse_if_used(folder)
    template = _shipped("template", "plugins/example")
    sources = {file: template / file for file in ("README.md", "pyproject.toml", "scenario.toml")}
    sources["test_plugin.py"] = template / "test_plugin.py"
    sources |= {f"somsim_{name}/{file.name}": file for file in template.glob("somsim_*/*.py")}
    texts = {file: source.read_text("utf-8") for file, source in sources.items()}
    _write({folder / file: text.replace("example", name).encode() for file, text in texts.items()})
    say('\nNext, in that folder:\n  pip install -e ".[test]"\n  pytest\n  somsim run scenario.toml')


@app.command()
def scenario(
    name: Annotated[str | None, typer.Argument(help="Which one. Without it, list them.")] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to put it.")] = Path(),
    force: Annotated[bool, typer.Option("--force", help="Replace files that differ.")] = False,
) -> None:
    """Copy a scenario that comes with somsim, and its data."""
    from somsim.views.terminal import say

    shipped = _shipped("scenarios", "scenarios")
    known = {file.stem: tomllib.loads(file.read_text("utf-8")) for file in shipped.glob("*.toml")}
    if name is None:
        for stem, table in sorted(known.items()):
            say(f"{stem:<{max(map(len, known))}}  {table.get('title', '')}")
        return
    name = name.removesuffix(".toml")
    if name not in known:
        raise SomsimError(f"there is no scenario {name!r}. {suggestion(name, known)}")
    named = {f"{name}.toml", *_texts(known[name])}
    files = {
        out / inner: file.read_bytes()
        for file in sorted(shipped.rglob("*"))
        if (inner := file.relative_to(shipped).as_posix()) in named and file.is_file()
    }
    for path, content in files.items():
        if not force and path.exists() and not (path.is_file() and path.read_bytes() == content):
            raise SomsimError(f"{path} exists and differs. Choose another --out, or add --force.")
    _write(files)
    say(f"\nNext: somsim run {out / name}.toml")


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _write(files: dict[Path, bytes]) -> None:
    from somsim.files import whole
    from somsim.views.terminal import say

    for path, content in files.items():
        with whole(path) as file:
            file.write(content)
        say(f"Wrote {path}")
