import errno
import itertools
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from running import BATCH, ONLINE, PLUGIN, QUIET, Interrupter, contents, scenario, table, written

import somsim
from somsim.engine import checkpoint
from somsim.engine.output.reopen import open_results
from somsim.engine.training import Training
from somsim.plugin import Model, OnlineLearner


def stopped(given, out="o", after=3, **more):
    listener = Interrupter(after)
    with pytest.raises(KeyboardInterrupt):
        somsim.run(given, out, jobs=1, listeners=[listener], **more)
    return listener.steps


def test_finished_runs_are_skipped_and_an_unseeded_scenario_keeps_its_seed():
    given = scenario(seed=None, repeats=3)
    assert stopped(given, after=7)[-1][0] == 1
    [finished] = table("o/results.csv")
    listener = Interrupter(-1)
    results = somsim.run(given, "o", resume=True, listeners=[listener])
    assert {number for number, _ in listener.steps} == {1, 2}
    assert table("o/results.csv")[0] == finished
    whole = somsim.run(scenario(seed=int(finished["seed"]), repeats=3), "whole")
    assert contents("o") == contents("whole")
    assert np.array_equal(results.networks[0].weights, whole.networks[0].weights)
    assert open_results(Path("o")).rows == results.rows


def test_network_files_do_not_depend_on_the_clock(monkeypatch):
    somsim.run(scenario(), "now")
    monkeypatch.setattr(time, "time", lambda: 1e9)
    somsim.run(scenario(), "then")
    assert contents("now") == contents("then")


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_an_interrupt_prints_a_command_that_resumes(cli, monkeypatch, number, status):
    given, advance = written(scenario(BATCH, seed=None), "my runs.toml"), Training.advance
    with monkeypatch.context() as patch:
        patch.setattr(Training, "advance", lambda *a: (advance(*a), signal.raise_signal(number)))
        ended = cli("run", given, "--set", "repeats=2", "--jobs", 1, *QUIET)
    assert ended.status == status and "0 of 2 runs are finished" in ended.err
    assert len(list(Path("results").rglob("checkpoint.npz"))) == 1
    _, *command = shlex.split(ended.err.splitlines()[-1])
    assert cli(*command, *QUIET).status == 0
    assert len(table("results/my_runs-1/results.csv")) == 2
    assert cli("run", given, "--set", "repeats=2", "--resume", *QUIET).status == 0
    assert [path.name for path in Path("results").iterdir()] == ["my_runs-1"]
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 2}, "seed was 1 and is 2"),
        ({"models": {"m": ONLINE | {"signals": 9}, "n": BATCH}}, "m.signals was 600 and is 9"),
        ({"models": {"n": BATCH, "m": ONLINE}}, "the order of the models"),
        ({"metrics": ["dead_units"]}, "metrics was"),
    ],
)
def test_a_changed_scenario_is_refused_and_nothing_is_touched(change, message):
    given = scenario(models={"m": ONLINE, "n": BATCH})
    stopped(given, after=7)
    before = contents("o")
    with pytest.raises(somsim.SomsimError, match=f"the scenario has changed: .*{message}"):
        somsim.run(given | change, "o", resume=True)
    assert contents("o") == before
    somsim.run(given | {"title": "A title changes nothing"}, "o", resume=True)


@pytest.mark.parametrize("changed", ["rows.npy", "start.npz"])
def test_changed_data_is_refused(changed):
    def write(name, seed):
        rows = np.random.default_rng(seed).random((40, 2))
        if name == "rows.npy":
            np.save(name, rows)
        else:
            somsim.fit(rows, **{key: BATCH[key] for key in ("topology", "epochs")}).save(name)

    write("rows.npy", 0)
    write("start.npz", 0)
    given = scenario(ONLINE | {"init": "start.npz"}, {"kind": "file", "path": "rows.npy"})
    stopped(given)
    write(changed, 1)
    with pytest.raises(somsim.SomsimError, match=f"the data has changed: .*{changed}"):
        somsim.run(given, "o", resume=True)


def test_an_edited_plugin_starts_again_or_is_refused_but_never_mixes_with_its_old_self():
    edited = PLUGIN.replace("+ self.options.shift", "+ 5")
    given = scenario(models={"built in": ONLINE, "mine": {"kind": "shifted"}})
    Path("p.py").write_text(PLUGIN)
    assert stopped(given, after=7, plugins=["p.py"])[-1] == (1, 2)
    Path("p.py").write_text(edited)
    somsim.run(given, "o", resume=True, plugins=["p.py"])
    somsim.run(given, "whole", jobs=1, plugins=["p.py"])
    assert contents("o") == contents("whole")
    Path("p.py").write_text(PLUGIN)
    with pytest.raises(somsim.SomsimError, match="the code of the model 'shifted' has changed"):
        somsim.run(given, "o", resume=True, plugins=["p.py"])
    assert contents("o") == contents("whole")


def test_a_checkpoint_is_never_unpickled():
    class Trap:
        def __reduce__(self):
            return Path.touch, (Path("sprung"),)

    somsim.run(scenario(), "whole")
    stopped(scenario())
    np.savez("o/runs/0-m-d/checkpoint.npz", header=np.array([Trap()]))
    somsim.run(scenario(), "o", resume=True)
    assert not Path("sprung").exists() and contents("o") == contents("whole")


def test_damaged_files_are_made_again():
    given = scenario(repeats=4)
    somsim.run(given, "whole")
    stopped(given, after=15)
    for name in ("runs/0-m-d/network.npz", "runs/3-m-d/checkpoint.npz", "journal.jsonl"):
        Path("o", name).write_bytes(Path("o", name).read_bytes()[:-30])
    Path("o/runs/1-m-d/history.csv").unlink()
    Path("o/runs/1-m-d/.0123.part").touch()
    somsim.run(given, "o", resume=True)
    assert contents("o") == contents("whole")
    assert len(open_results(Path("o")).rows) == 4


def test_a_learner_whose_state_cannot_be_saved_starts_again():
    class Learning(OnlineLearner):
        length, cuttable = 600, True

        def __init__(self):
            self.weights, self.seen = np.zeros((1, 2)), set()

        def learn(self, block):
            self.seen.update(block.signals[:, 0])
            self.weights[:] = len(self.seen)

    class Unsaved(Model):
        kind = "unsaved"

        def build(self, setup):
            return Learning()

    given = scenario(Unsaved(), checkpoint_seconds=0)
    stopped(given)
    assert somsim.run(given, "o", resume=True).networks[0].weights[0, 0] == 600


def test_a_disk_that_fills_at_any_write_gives_one_message_and_resumes(cli, monkeypatch):
    given = written(scenario(BATCH | {"epochs": 2}, repeats=2, checkpoint_seconds=0))
    monkeypatch.setattr(checkpoint, "PATIENCE", 0)
    somsim.run(given, "whole")
    open_file = Path.open

    def filling(path, mode="r", *more, **options):
        file = open_file(path, mode, *more, **options)
        if mode in ("xb", "ab") and next(writes) >= room:
            with file:
                file.write(b'{"ru')
            raise OSError(errno.ENOSPC, "No space left on device")
        return file

    for room in itertools.count():
        writes, command = itertools.count(), ("run", given, "--out", room, "--jobs", 1, *QUIET)
        with monkeypatch.context() as patch:
            patch.setattr(Path, "open", filling)
            ended = cli(*command)
        if ended.status == 0:
            break
        assert ended.status == 2 and ended.err.count("No space left on device") == 1
        assert all(somsim.load(path) for path in Path(str(room)).rglob("network.npz"))
        assert cli(*command, "--resume").status == 0
        assert contents(str(room)) == contents("whole")
    assert room > 12


def test_a_running_process_keeps_others_out_and_a_killed_one_does_not():
    given = written(scenario(ONLINE | {"signals": 1_500_000}, repeats=2, checkpoint_seconds=0))
    somsim.run(given, "whole")
    command = [sys.executable, "-m", "somsim", "run", given, "--out", "o", "--jobs", "1", *QUIET]
    with subprocess.Popen(command) as process:
        try:
            while not Path("o/runs/0-m-d/checkpoint.npz").exists():
                assert process.poll() is None
                time.sleep(0.005)
            process.send_signal(signal.SIGSTOP)
            with pytest.raises(somsim.SomsimError, match="another run is writing to o"):
                somsim.run(given, "o", resume=True)
        finally:
            process.kill()
    listener = Interrupter(-1)
    somsim.run(given, "o", resume=True, jobs=1, listeners=[listener])
    assert listener.steps[0] > (0, 0)
    assert contents("o") == contents("whole")
