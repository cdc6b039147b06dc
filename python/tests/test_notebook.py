"""What a user sees in a notebook's cell, and reads in an error."""

import pickle
import sys

import gymnasium
import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel
from kit import CAR, CAR_DOMAIN, CHOICE, endless_network, eventually, needs_proc, processes, random_network

import eqtree
from eqtree._wording import reword


def test_every_result_is_short_and_keeps_users_text_as_text(car):
    path, _ = random_network(2, 8, 3)
    names = CHOICE.replace("input a", 'input a "<script>"')
    tree = eqtree.build(path, names)
    verdicts = eqtree.verify(tree, [f'assert "<script>{i}": a < b' for i in range(100)])
    regions, why = tree.regions(), tree.explain([0.1, 0.2], scores=True, nearest=True)
    results = [
        *(tree.statistics, tree.check(), regions, car.regions(), regions[0], why, why.nearest, why.rules[0]),
        *(verdicts, verdicts.asserts[0], verdicts.counterexample, eqtree.reach(tree), eqtree.diff(tree, path)),
        *(eqtree.info(tree), eqtree.draft(path, {"<script>": [0, 1], "b": [0, 1]})),
        eqtree.play(path, gymnasium.make("MountainCar-v0", max_episode_steps=9), final="argmax", episodes=200),
    ]
    assert isinstance(regions, list) and "&lt;script&gt;0" in verdicts._repr_html_()
    for result in results:
        page = result._repr_html_()
        assert len(repr(result)) < 2000 and len(page) < 20_000 and "<script>" not in page
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    assert "<script>99" in str(verdicts)


def test_a_shown_bound_is_rounded_outward():
    shown = repr(eqtree.reach(CAR, box=[(1, 2), (0, 0)], of="x0 / 3"))
    assert "[0.333333, 0.666667]" in shown
    assert "[0.666666, 1.33334]" in repr(eqtree.reach(CAR, box=[(1, 2), (0, 0)], of="2 * x0 / 3"))


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        ("add --final argmax, or --fix NAME=VALUE.", 'add final="argmax", or fix={name: value}.'),
        ("no answer within --timeout 1m30s", "no answer within timeout=90"),
        ("--layers is odd; pass --layers a.0,b --resume", 'layers= is odd; pass layers="a.0,b" resume=True'),
        ("--assert:1:3: no\n    x --error 1\n      ^", "asserts:1:3: no\n    x --error 1\n      ^"),
        ("-o needs --steps; leave the flag out\nusage: eqtree reach", "output= needs steps=; leave the keyword out"),
        ('invalid argument "x" for "--runs" flag: no', 'runs= cannot be "x": no'),
        ("try `eqtree simplify` on my--box.pt or --box.pt", "try eqtree.simplify on my--box.pt or --box.pt"),
    ],
)
def test_messages_speak_in_keywords(message, reworded):
    assert reword(message) == reworded


@pytest.fixture
def kernel(temporary, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(temporary))
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):  # so that no kernel of the user's is started
        monkeypatch.setenv(name, str(temporary / name))
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin", prepend=":")
    manager, client = start_new_kernel(startup_timeout=120)
    client.execute_interactive("import eqtree", timeout=120)
    yield manager, client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_a_kernel_logs_an_assumption_once_and_shows_it_always(kernel):
    shown = []
    for _ in range(2):
        kernel[1].execute_interactive("eqtree.reach(eqtree.example('dqn.zip'))", output_hook=shown.append, timeout=120)
    kinds = [message["msg_type"] for message in shown if "VecNormalize" in str(message["content"])]
    assert kinds == ["stream", "execute_result", "execute_result"]


def test_float32_bounds_are_shown_as_the_command_shows_them():
    box = [(float(np.float32(-1.2)), float(np.float32(0.7))), (float(np.float32(0.7)), np.inf)]
    info = eqtree.info(CAR, box=box)
    assert "[-1.2, 0.6999999]" in repr(info) and "[0.7, inf)" in info._repr_html_()
    assert "-1.2000000476837158" in info.domain


@needs_proc
def test_in_a_kernel_pictures_display_and_the_stop_button_stops_the_engine(kernel, temporary):
    manager, client = kernel
    shown = []
    client.execute_interactive(f"eqtree.plot('{CAR}', '{CAR_DOMAIN}')", output_hook=shown.append, timeout=120)
    assert not any(message["msg_type"] == "stream" for message in shown)
    (picture,) = (message["content"] for message in shown if message["msg_type"] == "execute_result")
    assert picture["data"]["image/png"].startswith("iVBOR") and 400 < picture["metadata"]["image/png"]["width"] < 900

    endless_network()
    for call in ("reach(", "regions(", "build(max_leaves=10**18, ", "simplify(error=1e-6, "):
        progress = []

        def stop_on_progress(message, progress=progress):
            if message["msg_type"] == "display_data" and not progress:
                progress.append(message)
                manager.interrupt_kernel()

        name, _, own = call.partition("(")
        code = f"eqtree.{name}('network.npz', 'input x[12] in [-1, 1]', {own}workers=1)"
        reply = client.execute_interactive(code, output_hook=stop_on_progress, timeout=120, stop_on_error=False)
        assert reply["content"].get("ename") == "KeyboardInterrupt"
        eventually(lambda: not processes("attached", temporary), 30)
