"""Interrupts, progress, and that no process or file is left behind."""

import gc
import io
import os
import signal
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from kit import CAR, CAR_DOMAIN, endless_network, eventually, needs_proc, processes

import eqtree


@pytest.fixture
def scratch(temporary, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(temporary))
    return temporary


@pytest.mark.parametrize("path", ["", ".", "..", "/", "absent/..", "absent.eqt", CAR, CAR_DOMAIN])
def test_a_failed_load_removes_only_its_own_folder(temporary, path):
    (temporary / "bystander").touch()
    with pytest.raises(eqtree.InputError) as caught:
        eqtree.load(path)
    assert str(path) in str(caught.value)
    assert [entry.name for entry in temporary.iterdir()] == ["bystander"]


@needs_proc
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_engine_stops_with_python(scratch, number):
    endless_network()
    program = (
        "import eqtree, signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "eqtree.build('network.npz', workers=1, max_leaves=10**18, timeout=300)"
    )
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE, text=True) as python:
        eventually(lambda: processes("attached", scratch) and list(scratch.glob("*/*.partial")))
        python.send_signal(number)
        error = python.communicate()[1]
    eventually(lambda: not processes("attached", scratch), 30)
    if number == signal.SIGINT:
        assert "KeyboardInterrupt" in error and not list(scratch.iterdir())


@needs_proc
def test_one_process_answers_until_the_tree_goes(scratch):
    tree = eqtree.build(CAR)
    answer = tree.predict([0, 0])
    (server,) = processes("serve", scratch)
    tree.explain([1, 1])
    assert processes("serve", scratch) == [server]

    os.kill(server, signal.SIGKILL)
    with pytest.raises(eqtree.NoAnswerError, match="signal 9"):
        tree.predict([0, 0])
    assert tree.predict([0, 0]) == answer

    del tree
    gc.collect()
    assert not processes("serve", scratch) and not list(scratch.iterdir())


@needs_proc
def test_an_interrupted_reply_is_not_taken_for_the_next(scratch):
    tree = eqtree.build(CAR)
    answer = tree.predict([0, 0])
    (server,) = processes("serve", scratch)
    os.kill(server, signal.SIGSTOP)
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.3)
            tree.predict([1, 1])
    finally:
        signal.signal(signal.SIGALRM, before)
    assert tree.predict([0, 0]) == answer


class Screen(io.StringIO):
    """A terminal whose user presses Ctrl-C on seeing progress."""

    def isatty(self):
        return True

    def write(self, text):
        super().write(text)
        if "region" in text:
            raise KeyboardInterrupt


@pytest.mark.filterwarnings("ignore:this build will take")
def test_progress_in_a_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", screen := Screen())
    with pytest.raises(KeyboardInterrupt):
        eqtree.build(endless_network(), workers=1, max_leaves=10**18, timeout=120)
    assert screen.getvalue().startswith("\r")


def test_a_warning_comes_while_the_engine_works():
    with warnings.catch_warnings(action="error"), pytest.raises(eqtree.EngineWarning, match="this build will take"):
        eqtree.build(endless_network(), workers=1, max_leaves=10**18)


@pytest.mark.filterwarnings("ignore:this build will take")
def test_a_log_gets_no_progress_and_a_time_out_no_file(capfd):
    with pytest.raises(eqtree.NoAnswerError, match="timeout"):
        eqtree.build(endless_network(), workers=1, max_leaves=10**18, timeout=1.5)
    assert capfd.readouterr() == ("", "")
    assert [path.name for path in Path().iterdir()] == ["network.npz"]
