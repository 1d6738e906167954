"""Tests the Python package against NumPy's own iteration and the command line."""

import gc
import io
import json
import os
import pickle
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import escapade
import numpy as np
import pytest
import tomllib
from PIL import Image

VALLEY = {"center": -0.7453 + 0.1127j, "zoom": 615, "max_iter": 500, "size": (48, 32)}
FLAGS = ["--center=-0.7453,0.1127", "--zoom=615", "--max-iter=500", "--size=48x32"]
ENDLESS = "max_iter=1e14, cycles=False"


def command(*words):
    return subprocess.check_output([os.environ["ESCAPADE"], *map(str, words), "-q"])


def pixels_in(png):
    return np.asarray(Image.open(png))


def plain_counts(points, limit, step=lambda z, c: z * z + c):
    """Few steps in long doubles leave no room for rounding to show."""
    z = c = points.astype(np.clongdouble)
    counts = np.zeros(points.shape, np.int64)
    inside = np.ones(points.shape, bool)
    for _ in range(limit):
        inside &= abs(z) <= 2
        z = step(np.where(inside, z, 0), c)
        counts += inside
    return counts


def random_points(*shape):
    rng = np.random.default_rng(shape)
    return rng.uniform(-2.2, 1, shape) + 1j * rng.uniform(-1.3, 1.3, shape)


def script(code):
    return subprocess.Popen(
        [sys.executable, "-c", "import escapade\n" + code],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


@pytest.mark.parametrize("shape", [(1,), (5001,), (37, 53), (700, 1), (3, 5, 70)])
@pytest.mark.parametrize("order", ["auto", "shuffled", "morton", "sorted"])
def test_points_of_any_shape_get_their_counts_under_any_order(shape, order):
    points = random_points(*shape)
    for how in [{}, {"schedule": "compact", "access": "packed", "band_pixels": 500}]:
        counts = escapade.iterate(points, max_iter=30, order=order, **how)
        np.testing.assert_array_equal(counts, plain_counts(points, 30), strict=True)


def test_points_take_a_formula_a_precision_and_an_order_file(tmp_path):
    points = random_points(5000)
    np.save(tmp_path / "order.npy", np.arange(5000)[::-1])
    counts, report = escapade.iterate(
        points,
        formula="z^2 + a*c",
        param={"a": 0.5j},
        max_iter=20,
        order=tmp_path / "order.npy",
        report=True,
    )
    assert (counts == plain_counts(points, 20, lambda z, c: z * z + 0.5j * c)).all()
    assert (report["iterations"], report["order"]) == (counts.sum(), "file")
    single = escapade.iterate(points, precision="single", max_iter=10)
    assert (single == plain_counts(points, 10)).mean() > 0.999


def test_odd_arrays_behave_as_in_numpy():
    points = random_points(20, 30)
    points.flags.writeable = False
    for odd in [
        points[::2, ::-3],
        points.T,
        points.astype(np.complex64),
        points.astype(">c16"),
        points.real,
    ]:
        assert (escapade.iterate(odd, max_iter=30) == plain_counts(odd, 30)).all()
    for shape in [(0,), (3, 0), (0, 3)]:
        assert escapade.iterate(np.empty(shape, complex)).shape == shape
    assert escapade.iterate(0) == 1000 and np.isscalar(escapade.iterate(0))
    odd = [np.nan, complex(0, np.nan), np.inf, 1e300, 0, 1]
    assert escapade.iterate(odd).tolist() == [0, 0, 0, 0, 1000, 2]
    assert escapade.iterate(odd, start=0).tolist() == [0, 0, 0, 0, 1000, 3]
    masked = escapade.iterate(np.ma.masked_invalid([np.nan, 1]))
    assert masked.tolist() == [None, 2]
    with pytest.raises(TypeError, match="numbers"):
        escapade.iterate(["1+2j"])


def test_a_picture_has_what_the_command_writes(tmp_path):
    command("render", *FLAGS, "-o", tmp_path / "a.png", "-o", tmp_path / "a.npz")
    picture, arrays = escapade.render(**VALLEY), np.load(tmp_path / "a.npz")
    assert (picture.colors == pixels_in(tmp_path / "a.png")).all()
    assert (pixels_in(io.BytesIO(picture._repr_png_())) == np.asarray(picture)).all()
    for name in ["smooth", "distance", "period"]:
        np.testing.assert_array_equal(getattr(picture, name), arrays[name])
    assert picture.report["iterations"] == picture.counts.sum() == arrays["count"].sum()
    picture.save(tmp_path / "b.png")
    for scene in [picture, picture.scene, tmp_path / "b.png", str(tmp_path / "a.png")]:
        assert (escapade.render(scene).colors == picture.colors).all()


def test_later_scenes_override_earlier_ones(tmp_path):
    (tmp_path / "b.toml").write_text("[view]\nzoom = 3\nrotate = 3")
    scenes = ["[view]\nzoom = 2\nmirror = true", tmp_path / "b.toml", "view.rotate = 4"]
    view = tomllib.loads(escapade.render(*scenes, size="8x8").scene)["view"]
    assert (view["mirror"], view["zoom"], view["rotate"]) == (True, "3", 4)


def test_arrays_share_their_picture_and_outlive_it():
    picture = escapade.render(
        **VALLEY, depth=16, coloring="stripe", interior="transparent"
    )
    arrays = [picture.colors, picture.counts, picture.statistics["stripe"]]
    copies = [array.copy() for array in arrays]
    assert not any(array.flags.owndata for array in arrays)
    assert picture.colors.shape == (32, 48, 4) and picture.colors.max() == 65535
    del picture
    gc.collect()
    escapade.render(size=(48, 32))
    assert all((array == copy).all() for array, copy in zip(arrays, copies))


def test_compare_gives_the_rows_of_the_export():
    rows = escapade.compare(**VALLEY, order=["linear", "shuffled"], runs=1)
    exported = command(
        "compare", *FLAGS, "--order=linear,shuffled", "--runs=1", "--export-json=-"
    )
    for row, other in zip(rows, json.loads(exported)["rows"], strict=True):
        assert row.keys() == other.keys()
        assert (row["order"], row["lanes_busy"]) == (
            other["order"],
            other["lanes_busy"],
        )


def test_find_gives_the_scene_that_the_command_prints():
    scene = escapade.find(center=-1.75, zoom=20, part=0.5)
    assert (
        scene == command("find", "--center=-1.75,0", "--zoom=20", "--part=0.5").decode()
    )


def test_zoom_yields_the_frames_of_the_command(tmp_path):
    command("zoom", *FLAGS, "--frames=5", "--from=100", "-o", tmp_path / "%d.png")
    for number, frame in enumerate(escapade.zoom(**VALLEY, frames=5, from_=100)):
        assert (frame == pixels_in(tmp_path / f"{number}.png")).all()
        assert escapade.iterate(1) == 2
    assert number == 4


def test_threads_may_render_at_once():
    with ThreadPoolExecutor(3) as pool:
        pictures = pool.map(
            lambda turn: escapade.render(**VALLEY, rotate=turn), [0, 180, 0]
        )
    first, turned, again = [picture.counts for picture in pictures]
    assert (first == again).all() and (first == turned[::-1, ::-1]).all()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: escapade.render(zoom=-1), "above 0"),
        (lambda: escapade.render(max_itr=5), "did you mean max-iter"),
        (lambda: escapade.render("missing.toml"), "missing.toml"),
        (lambda: escapade.render(device="nonesuch"), "nonesuch"),
        (lambda: escapade.iterate([], order="sideways"), "shuffled"),
        (lambda: escapade.iterate([0], zoom=5), "given points"),
        (lambda: escapade.iterate([0], max_iter="auto"), "give a number"),
        (lambda: escapade.compare(runs=0), "runs"),
        (lambda: next(escapade.zoom(frames=0)), "frames"),
    ],
)
def test_bad_input_is_a_value_error(call, words):
    with pytest.raises(escapade.BadInput, match=words):
        call()
    assert issubclass(escapade.BadInput, ValueError)


def test_warnings_are_pythons():
    with pytest.warns(escapade.EscapadeWarning, match="--cycles") as seen:
        escapade.render(**VALLEY, coloring="period", cycles=False)
    assert seen[0].filename == __file__


def test_ctrl_c_cancels_and_the_next_call_works():
    child = script(f"""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
def tell(stage, share):
    if stage == "iterate": print("iterating", flush=True)
try:
    escapade.iterate([0] * 100, {ENDLESS}, progress=tell)
except KeyboardInterrupt:
    print("then", escapade.iterate(1))
""")
    assert child.stdout.readline() == "iterating\n"
    child.send_signal(signal.SIGINT)
    assert child.communicate(timeout=100)[0].endswith("then 2\n")
    assert child.returncode == 0


def test_a_zoom_that_is_left_unfinished_lets_python_exit():
    child = script(
        "frames = escapade.zoom(zoom=1e6, frames=1e5, size=(32, 18))\nprint(next(frames).shape)"
    )
    assert (child.communicate(timeout=100)[0], child.returncode) == ("(18, 32, 3)\n", 0)


def test_a_forked_process_gets_advice_and_does_not_hang():
    child = script(
        "import os\nescapade.iterate(1)\nos.wait() if os.fork() else escapade.iterate(1)"
    )
    assert "spawn" in child.communicate(timeout=100)[0]


@pytest.mark.parametrize("first", ["ours", "theirs"])
def test_it_works_beside_pyopencl(first):
    child = script(f"""
import numpy, pyopencl, pyopencl.array
def theirs():
    queue = pyopencl.CommandQueue(pyopencl.create_some_context(False))
    return (pyopencl.array.to_device(queue, numpy.arange(3.0)) * 2).get()[2]
def ours():
    return escapade.iterate(1)
{first}()
print(ours(), theirs(), ours())
""")
    assert child.communicate(timeout=200)[0].endswith("2 4.0 2\n")
    assert child.returncode == 0


def test_the_manuals_examples_run(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    monkeypatch.chdir(tmp_path)
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example.replace("2048", "64").replace("(640, 360)", "(32, 18)"), {})  # noqa: S102
    lines = capsys.readouterr().out.splitlines()
    assert len({line.split()[-1] for line in lines[:4]}) == 1
    assert lines[4:] == ["(18, 32, 3)"] * 10
    assert pixels_in("minibrot.png").shape == (18, 32, 3)


@pytest.mark.parametrize("depth", [8, 16])
def test_a_pickled_picture_saves_the_commands_png(tmp_path, depth):
    picture = escapade.render(**VALLEY, depth=depth)
    copy = pickle.loads(pickle.dumps(picture))
    copy.save(tmp_path / "copy.png")
    expected = command("render", *FLAGS, "--depth", depth, "-o", "-")
    assert (tmp_path / "copy.png").read_bytes() == expected
    np.testing.assert_array_equal(copy.counts, picture.counts)
    np.testing.assert_array_equal(copy.distance, picture.distance)


def test_rows_of_levels_are_a_palette():
    expected = escapade.render(**VALLEY, palette="000040,ffcc00").scene
    floats = np.array([[0, 0, 0.25, 1], [1, 0.8, 0, 1]])
    for rows in [[(0, 0, 64), (255, 204, 0)], floats]:
        assert escapade.render(**VALLEY, palette=rows).scene == expected
    for rows in [floats * 255, floats[:, :2], floats * np.nan]:
        with pytest.raises(escapade.BadInput, match="rows of red, green and blue"):
            escapade.render(**VALLEY, palette=rows)
