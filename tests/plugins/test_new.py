import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "plugins/example"


def test_the_example_is_the_tutorials_plugin():
    tutorial = (ROOT / "docs/plugins.md").read_text()
    for file in (*EXAMPLE.glob("somsim_example/[a-z]*.py"), EXAMPLE / "scenario.toml"):
        assert f"# file: {file.name}\n{file.read_text()}```" in tutorial


def test_a_new_plugin_takes_its_folders_name_throughout(cli):
    assert cli("new", "plugin", "work/Somsim-my-idea").status == 0
    folder = Path("work/Somsim-my-idea")
    assert not [f for f in folder.rglob("*.*") if "example" in f"{f.name}{f.read_text()}"]
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    modules = [m.replace(".", "/") for m in project["entry-points"]["somsim"].values()]
    plugins = [word for m in modules for word in ("--plugin", folder / f"{m}.py")]
    checked = cli("check", folder / "scenario.toml", *plugins)
    assert (checked.status, '"my_idea_fast"' in checked.out) == (0, True)


@pytest.mark.parametrize("name", ["2d", "kfm", "plugins", "a.b", "used"])
def test_a_plugin_name_that_cannot_work_is_refused(cli, name):
    Path("used").mkdir()
    Path("used/README.md").write_text("mine")
    assert cli("new", "plugin", name).status == 2
    assert [str(path) for path in Path().rglob("*.*")] == [str(Path("used/README.md"))]


def test_every_shipped_scenario_is_copied_with_its_data(cli, scenarios):
    listed = cli("new", "scenario").out
    for file in scenarios.glob("*.toml"):
        assert file.stem in listed
        assert cli("new", "scenario", file.stem, "--out", file.stem).status == 0
        checked = cli("check", Path(file.stem, file.name))
        assert checked.status == 0, checked.err


def test_a_changed_copy_is_replaced_only_by_force(cli, scenarios):
    assert cli("new", "scenario", "wine").status == cli("new", "scenario", "wine").status == 0
    Path("wine.toml").write_text("mine")
    assert (cli("new", "scenario", "wine").status, Path("wine.toml").read_text()) == (2, "mine")
    assert cli("new", "scenario", "wine", "--force").status == 0
    assert Path("wine.toml").read_text() == (scenarios / "wine.toml").read_text()
    assert "Did you mean 'wine'?" in cli("new", "scenario", "vine").err
