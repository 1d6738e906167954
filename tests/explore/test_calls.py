"""Tests the server's calls against exact maths and the other commands."""

import cmath
import io
import math
import os
import random
import subprocess
import time
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from client import Refusal, Server
from PIL import Image

VALLEY = {"center": "-0.7453,0.1127", "zoom": "615", "max_iter": "2000"}


def pixels_of(png):
    return Image.open(io.BytesIO(png)).tobytes()


def drawn(server, scene, quality="coarse"):
    """Draws as the page does, and gives each reply."""
    replies = [server.call("draw", scene=scene, quality=quality)]
    while (head := replies[-1][0])["quality"] != "fine":
        quality = "full" if head["quality"] == "coarse" else "fine"
        replies.append(
            server.call("draw", scene=head["state"]["scene"], quality=quality)
        )
    return replies


def test_a_move_is_exact_at_any_depth(server):
    rng = random.Random(1)
    for _ in range(20):
        depth, rotate = rng.randrange(2, 900), rng.uniform(-180, 180)
        mirror = rng.choice([-1, 1])
        x, y = rng.uniform(-1, 1), rng.uniform(-1, 1)
        values = server.edited(
            server.edited(
                center="-0.5,0.25",
                zoom=f"1e{depth}",
                rotate=str(rotate),
                mirror="on" if mirror < 0 else "off",
            )["scene"],
            move={"x": x, "y": y, "magnify": 8, "turn": 30},
        )["values"]
        re, im = map(Fraction, values["center"].split(","))
        moved = complex(
            (re + Fraction(1, 2)) * 10**depth, (im - Fraction(1, 4)) * 10**depth
        )
        expected = 4 * complex(x, -y * mirror) * cmath.rect(1, math.radians(rotate))
        assert moved == pytest.approx(expected, abs=1e-8)
        assert Fraction(values["zoom"]) == 8 * 10**depth
        turned = float(values["rotate"]) - rotate
        assert math.remainder(turned, 360) == pytest.approx(30 * mirror, abs=1e-3)


def test_pictures_grow_better_and_end_as_render_draws_them(server, render):
    replies = drawn(server, server.edited(**VALLEY, size="600x400")["scene"])
    assert [head["quality"] for head, _ in replies] == ["coarse", "full", "fine"]
    widths = [Image.open(io.BytesIO(png)).width for _, png in replies]
    assert widths[0] < widths[1] == widths[2] == 600
    head, png = replies[-1]
    assert pixels_of(png) == render(head["state"]["scene"])


@pytest.mark.parametrize("look", [{}, {"look": "fern"}])
def test_a_change_of_color_iterates_nothing(program, render, look):
    with Server(
        program, "--no-open", "--size", "96x64", "--band-pixels", "2000"
    ) as server:
        head, before = drawn(server, server.edited(**VALLEY, **look)["scene"])[-1]
        assert head["report"]["launches"] > 0
        scene = server.edited(head["state"]["scene"], palette="ember", light="10,30")[
            "scene"
        ]
        [(head, png)] = drawn(server, scene)
        assert (head["report"]["launches"], head["report"]["steps_taken"]) == (0, 0)
        assert pixels_of(before) != pixels_of(png) == render(scene)


def test_kept_records_never_show_in_another_picture(server, render):
    scene = drawn(server, server.edited(**VALLEY)["scene"])[-1][0]["state"]["scene"]
    for change in [
        {"relief": "on"},
        {"look": "fern"},
        {"trap_angle": "20"},
        {"size": "64x96"},
        {"max_iter": "90"},
        {"samples": "7"},
        {"samples": "auto"},
    ]:
        head, png = drawn(server, server.edited(scene, **change)["scene"], "full")[-1]
        scene = head["state"]["scene"]
        assert pixels_of(png) == render(scene), change


def test_a_click_goes_to_a_julia_set_and_back(server):
    scene = server.edited(center="-0.5,0.5", zoom="4")["scene"]
    julia = server.call("go", scene=scene, kind="julia", x=0.25, y=-0.125)[0]["state"]
    assert (julia["values"]["julia"], julia["values"]["center"]) == (
        "-0.25,0.625",
        "0,0",
    )
    back = server.call("go", scene=julia["scene"], kind="julia", x=0, y=0)[0]["state"]
    assert (back["values"]["julia"], back["values"]["center"]) == ("off", "-0.25,0.625")


def test_a_click_goes_to_a_pattern_with_twofold_symmetry(server):
    def asymmetry(scene):
        scene = server.edited(scene, samples="1", dither="off")["scene"]
        levels = np.asarray(Image.open(io.BytesIO(drawn(server, scene)[-1][1])), float)
        return np.median(abs(levels - levels[::-1, ::-1])) / levels.std()

    scene = server.edited(center="0,1", zoom="1e20")["scene"]
    state = server.call("go", scene=scene, kind="doubling", x=0.2, y=0.1)[0]["state"]
    assert Fraction(state["values"]["zoom"]) > 10**28
    assert asymmetry(state["scene"]) < 0.02
    assert asymmetry(scene) > 0.1


def test_a_click_on_a_body_goes_to_its_minibrot_and_one_beside_it_goes_deeper(server):
    scene = server.edited(center="-1.765,0", zoom="30")["scene"]
    scene = drawn(server, scene)[-1][0]["state"]["scene"]
    for x, y, is_body in [(-0.07, 0, True), (0.125, 0.036, True), (0.06, 0.135, False)]:
        values = server.call("go", scene=scene, kind="minibrot", x=x, y=y)[0]["state"][
            "values"
        ]
        assert values["center"].startswith("-1.75487766624669") == is_body


@pytest.mark.parametrize(
    ("formula", "kind", "words"),
    [("mandelbrot", "minibrot", "no minibrot"), ("newton", "julia", "no c")],
)
def test_a_click_that_leads_nowhere_is_refused(server, formula, kind, words):
    scene = server.edited(formula=formula, center="0,0", zoom="20")["scene"]
    with pytest.raises(Refusal, match=words):
        server.call("go", scene=scene, kind=kind, x=0, y=0)


def test_shuffled_pixels_leave_more_lanes_idle(server):
    scene = server.edited(**VALLEY, size="256x128")["scene"]
    replies = [
        server.call("lanes", scene=scene, order=order, schedule="static")
        for order in ["tiled", "shuffled"]
    ]
    tiled, shuffled = [head["lanes"] for head, _ in replies]
    assert 0 < shuffled["busy"] < tiled["busy"] <= 1
    assert shuffled["compute_ms"] > 0
    assert sum(pixels_of(replies[0][1])) < sum(pixels_of(replies[1][1]))


@pytest.mark.parametrize(
    "scene",
    [
        '[view]\nzoom = "1e40"\nrotate = -3.5\n[look]\nlook = "agate"\npalette = "f80@0.1,012@0.7"',
        '[formula]\nformula = "w = z*z; (w + a)*b + c"\nparam = ["a=0.1,2", "b=1"]',
        '[formula]\nformula = "newton"',
        "[[layer]]\nname = \"'; touch touched; '$(touch touched)`touch touched`\\\\%s\"",
    ],
)
def test_a_copied_command_gives_the_scene_and_runs_nothing_else(
    server, program, tmp_path, scene
):
    scene = server.edited(scene, size="1920x1080")["scene"]
    command = server.call("commands", scene=scene)[0]["key"]
    path = f"{Path(program).parent}:{os.environ['PATH']}"
    printed = subprocess.check_output(
        ["sh", "-c", command], cwd=tmp_path, env={**os.environ, "PATH": path}, text=True
    )
    assert printed == scene
    assert command.startswith("escapade info --") == ("touch" not in scene)
    assert not list(tmp_path.iterdir())


def test_the_browser_is_opened_on_the_url(program, tmp_path):
    opener = tmp_path / "xdg-open"
    opener.write_text('#!/bin/sh\necho "$1" >"$0.part" && mv "$0.part" "$0.url"\n')
    opener.chmod(0o700)
    env = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}", "DISPLAY": ":99"}
    opened = tmp_path / "xdg-open.url"
    with Server(program, env=env) as server:
        for _ in range(600):
            if not opened.exists():
                time.sleep(0.05)
        assert opened.read_text() == server.url + "\n"
