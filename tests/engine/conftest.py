import signal

import pytest


@pytest.fixture(autouse=True)
def scratch_folder_and_usual_ctrl_c(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A shell starts its background jobs with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
