"""The Ray executor, on real clusters that listen on loopback only."""

import importlib.util
import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from kit import CAR, CAR_DOMAIN, endless_network, eventually, file_of, needs_proc, processes, random_network

import eqtree
from eqtree._ray import private_environment

pytestmark = [needs_proc, pytest.mark.skipif(importlib.util.find_spec("ray") is None, reason="needs Ray")]


@pytest.fixture(scope="module", autouse=True)
def scratch(engine):
    """Give Ray a folder, short enough for its sockets, that marks the processes of these tests."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", folder)
        patch.setenv("RAY_TMPDIR", folder)
        patch.delenv("RAY_ADDRESS", raising=False)
        yield Path(folder)
        eventually(lambda: not processes(folder))


def test_a_local_ray_by_default(car, scratch):
    assert file_of(eqtree.build(CAR, CAR_DOMAIN, executor="ray", parts=3)) == file_of(car)
    eventually(lambda: not processes(scratch))


def test_a_bad_output_is_refused_before_the_work():
    path = endless_network()
    for output in ("absent/tree.eqt", ".", path):
        with pytest.raises(eqtree.InputError, match="name a"):
            eqtree.build(path, executor="ray", output=output)


def wrap_engine(path, script):
    """Return a program that runs the script, and then the engine."""
    path.write_text(f'#!/bin/sh\n{script}\nexec "{os.environ["EQTREE_BINARY"]}" "$@"\n')
    path.chmod(0o755)
    return str(path)


def add_node(cluster, **options):
    # A node gives its agents a fixed 15 s to start, so nothing needless may compete with them.
    node = cluster.add_node(
        wait=False, node_ip_address="127.0.0.1", include_log_monitor=False, no_monitor=True, **options
    )
    cluster.wait_for_nodes(timeout=120)
    return node


@pytest.fixture(scope="module")
def cluster(scratch):
    """A head node, whose parts wait while the file hold exists."""
    held = wrap_engine(scratch / "held", f"while [ -e {scratch}/hold ]; do sleep 0.2; done")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in private_environment(scratch / "home").items():
            patch.setenv(name, value)
        from ray.cluster_utils import Cluster  # Ray reads its settings when it is imported

        cluster = Cluster()
        try:
            quick = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 1000}
            with pytest.MonkeyPatch.context() as head:
                head.setenv("EQTREE_BINARY", held)
                add_node(cluster, include_dashboard=False, _system_config=quick)
            yield cluster
        finally:
            cluster.shutdown()


def test_a_node_dies_during_the_build(cluster, scratch, monkeypatch):
    # The second node builds two parts and stalls in its third, while the head
    # waits. So at any speed it dies with some parts done and one that must move.
    theirs = scratch / "second"
    theirs.mkdir()
    stalling = f"cd {theirs}; mkdir 1 || mkdir 2 || {{ touch stalled; read line; exit 9; }}"
    with monkeypatch.context() as patch:
        patch.setenv("TMPDIR", str(theirs))
        patch.setenv("EQTREE_BINARY", wrap_engine(scratch / "stalling", stalling))
        second = add_node(cluster)
    path, _ = random_network(3, 24, 24, 2)
    (scratch / "hold").touch()
    with ThreadPoolExecutor() as pool:
        build = pool.submit(eqtree.build, path, executor="ray", address=cluster.address, parts=12, timeout=240)
        try:
            eventually(lambda: (theirs / "stalled").exists() or build.done())
            assert not build.done(), build.result()
            cluster.remove_node(second, allow_graceful=False)
        finally:
            (scratch / "hold").unlink()
        assert file_of(build.result()) == file_of(eqtree.build(path))


def test_the_users_own_session_and_a_parts_error(cluster, car):
    import ray

    with ray.init(cluster.address):
        assert file_of(eqtree.build(CAR, CAR_DOMAIN, executor="ray")) == file_of(car)
        with pytest.raises(eqtree.NoAnswerError, match=r"^the network has more regions"):
            eqtree.build(CAR, executor="ray", parts=2, max_leaves=3)
        assert ray.is_initialized()


def test_an_interrupt_stops_the_tasks(cluster, scratch):
    random_network(6, 48, 48, 1)
    program = (
        "import eqtree, signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"eqtree.build('network.npz', executor='ray', address={cluster.address!r}, parts=2, timeout=240)"
    )
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE, text=True) as python:
        eventually(lambda: processes("attached", scratch, ".eqp") or python.poll() is not None)
        os.kill(python.pid, signal.SIGINT)
        assert "KeyboardInterrupt" in python.communicate()[1]
    eventually(lambda: not processes("attached", scratch), 30)
