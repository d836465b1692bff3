import json
import tomllib
from pathlib import Path

import jsonschema
import pytest

from somsim.engine.loading import load_scenario
from somsim.engine.scenario import Scenario
from somsim.errors import SomsimError
from somsim.plugin.hooks import ROLES
from somsim.plugin.registry import Registry, installed
from somsim.views.reference import entries
from somsim.views.schema import scenario_schema

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "plugins/example/somsim_example/model.py"


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(json.dumps(scenario_schema(Registry())))
    return jsonschema.Draft7Validator(schema)


def test_the_list_shows_every_kind_with_its_provider_options_and_defaults(cli):
    out = cli("list").out
    for role in ROLES:
        for kind, offers in installed().offers(role).items():
            assert f"\n{kind} (from {offers[0].provider})\n" in out
    assert 'neighbourhood="gaussian"' in out and "path (required)" in out


def test_one_kind_is_explained_by_the_docstrings_under_its_options(cli, tmp_path):
    (tmp_path / "p.py").write_text(EXAMPLE.read_text().replace('"example"', '"mine"'))
    out = cli("list", "mine", "--plugin", "p.py").out
    assert f"mine (from {tmp_path / 'p.py'})" in out and "kfm" not in out
    assert "signals=5000: whole number from 1\n        How many signals to learn from." in out
    schema = json.loads(cli("list", "--schema", "--plugin", "p.py").out)
    given = {"distributions": {"a": "ring"}, "models": {"a": {"kind": "mine", "units": 3}}}
    assert jsonschema.Draft7Validator(schema).is_valid(given)


def test_a_role_or_the_scenario_can_be_asked_for_and_a_typo_is_mended(cli):
    topologies = cli("list", "topologies").out
    assert "torus (from" in topologies and "kfm (from" not in topologies
    assert "history.points=20" in cli("list", "scenario").out
    typo = cli("list", "gaussian")
    assert (typo.status, "Did you mean 'gaussians'?" in typo.err) == (2, True)


def test_the_reference_page_is_up_to_date(cli):
    stale = "run: somsim list --markdown > docs/reference.md"
    assert cli("list", "--markdown").out == (ROOT / "docs/reference.md").read_text("utf-8"), stale


def test_every_option_is_explained():
    kinds = [o.plugin for r in ROLES for offers in installed().offers(r).values() for o in offers]
    bare = [(kind, e.key) for kind in (Scenario, *kinds) for e in entries(kind) if not e.help]
    assert bare == []


def test_the_schema_accepts_every_shipped_scenario_and_its_saved_form(validator, scenarios):
    validator.check_schema(validator.schema)
    files = list(scenarios.glob("*.toml"))
    assert files
    for file in files:
        validator.validate(tomllib.loads(file.read_text()))
        validator.validate(load_scenario(file).described())


@pytest.mark.parametrize(
    ("model", "valid"),
    [
        ('"kfm"', True),
        ('{ kind = "kfm", sigma = 2, rate = [0.5], topology = "hex" }', True),
        ('{ kind = "kfm", topology = { kind = "chain", shape = 5 } }', True),
        ('{ kind = "kfm", sigma = { sweep = [1, [3, 1]] } }', True),
        ('{ kind = "kfm", sigma = [3, { sweep = [1, 2] }] }', True),
        ('{ kind = "kfm", topology = { sweep = ["hex", { kind = "ring", units = 4 }] } }', True),
        ('{ kind = "kfm", topology = { kind = "ring", units = { sweep = [4, 5] } } }', True),
        ('{ kind = { sweep = ["kfm", "lbg"] } }', True),
        ('"kmf"', False),
        ("{ units = 3 }", False),
        ('{ kind = "kfm", sgima = 2 }', False),
        ('{ kind = "kfm", rate = 2 }', False),
        ('{ kind = "kfm", sigma = [3, 2, 1] }', False),
        ('{ kind = "kfm", mode = "quick" }', False),
        ('{ kind = "kfm", topology = "graph" }', False),
        ('{ kind = "lbg", units = { sweep = [] } }', False),
        ('{ kind = "lbg", units = { sweep = [4, 0] } }', False),
    ],
)
def test_the_schema_and_the_engine_agree_on_what_is_valid(validator, model, valid):
    given = tomllib.loads(f'distributions.a = "ring"\nmodels.a = {model}')
    assert validator.is_valid(given) == valid
    if valid:
        load_scenario(given)
    else:
        with pytest.raises(SomsimError):
            load_scenario(given)
