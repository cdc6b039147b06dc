"""How the Ray executor starts and judges a cluster, on a stand-in for Ray."""

import json
from pathlib import Path

import pytest
from kit import CAR, CAR_DOMAIN, file_of

import eqtree

PRIVATE = {
    "address": "local",
    "offline": True,
    "include_dashboard": False,
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


@pytest.fixture(autouse=True)
def mock_ray(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.syspath_prepend(Path(__file__).parent / "mock")  # the driver inherits the path
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "1")
    monkeypatch.setenv("RAY_ADDRESS", "local")


@pytest.mark.parametrize("address", [None, "local", "", "auto"])
def test_every_new_ray_is_private(car: eqtree.Tree, address: str | None) -> None:
    assert file_of(eqtree.build(CAR, CAR_DOMAIN, executor="ray", address=address, parts=2)) == file_of(car)
    assert json.loads(Path("ray.json").read_text()).items() >= PRIVATE.items()


def test_a_running_cluster_keeps_the_users_settings(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("RAY_ADDRESS")
    eqtree.build(CAR, executor="ray", address="auto", parts=1)
    started = json.loads(Path("ray.json").read_text())
    assert (started["address"], started["RAY_USAGE_STATS_ENABLED"]) == ("auto", "1")


def test_workers_must_fit_one_living_node(car: eqtree.Tree) -> None:
    assert file_of(eqtree.build(CAR, CAR_DOMAIN, executor="ray", parts=2, workers=3)) == file_of(car)
    with pytest.raises(eqtree.InputError, match=r"workers=4 .* the largest has 3;"):
        eqtree.build(CAR, CAR_DOMAIN, executor="ray", workers=4)
