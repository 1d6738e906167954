"""Uses the page in headless Chromium, as a person would."""

import base64
import io
import shutil
import subprocess
from decimal import Decimal, localcontext

import pytest
import tomllib
from PIL import Image
from playwright.sync_api import expect, sync_playwright

WIDTH, HEIGHT = 720, 240
TIMEOUT_MS = 200_000
expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, server):
    context = browser.new_context(
        viewport={"width": WIDTH, "height": HEIGHT},
        permissions=["clipboard-read", "clipboard-write"],
        has_touch=True,
    )
    page = context.new_page()
    page.set_default_timeout(TIMEOUT_MS)
    faults = []
    page.on("pageerror", faults.append)
    page.on(
        "request",
        lambda it: it.url.startswith((server.url, "blob:")) or faults.append(it.url),
    )
    page.goto(server.url)
    finish(page)
    yield page
    context.close()
    assert not faults


def finish(page):
    page.wait_for_selector("body[data-quality=finished]", state="attached")


def value(page, name):
    finish(page)
    return page.locator(f"[name={name}]").input_value()


def center(page):
    return complex(*map(float, value(page, "center").split(",")))


def held_edit(page, action):
    """Gives the edit that the action sends, which waits until it is continued."""
    held = []
    page.route("**/edit", lambda route: held.append(route), times=1)
    action()
    # The browser reports a request some time after the action has returned.
    for _ in range(TIMEOUT_MS // 10):
        if held:
            return held[0]
        page.wait_for_timeout(10)
    pytest.fail("the page sent no edit")


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_bytes()


def shown_pixels(page):
    finish(page)
    url = page.locator("#picture").evaluate("canvas => canvas.toDataURL()")
    png = base64.b64decode(url.partition(",")[2])
    return Image.open(io.BytesIO(png)).convert("RGB").tobytes()


def drop(page, name, data):
    page.evaluate(
        """([name, bytes]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
          dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }""",
        [name, list(data)],
    )
    finish(page)


def steps_back_to_zero(center, most):
    """Gives the period of a nucleus, by plain iteration in 120 digits."""
    with localcontext(prec=120):
        a, b = map(Decimal, center.split(","))
        x = y = Decimal(0)
        for step in range(1, most):
            x, y = x * x - y * y + a, 2 * x * y + b
            if abs(x) + abs(y) < Decimal("1e-30"):
                return step
    return None


def test_wheel_minibrot_back_palette_and_download(page, render):
    # The point i lies a quarter of the height above the middle, and has detail at every depth.
    drop(page, "start.toml", b'[view]\ncenter = "0,1"\nzoom = 1\n[look]\nsamples = 2')
    page.mouse.move(WIDTH / 2, HEIGHT / 2)
    for _ in range(18):
        page.mouse.wheel(0, -400)
    expect(page.locator("#figure-zoom")).to_have_text("4.72e21")
    deep = shown_pixels(page)
    assert len(set(deep)) > 100

    page.get_by_text("Minibrot", exact=True).click()
    page.mouse.click(WIDTH / 2 + 30, HEIGHT / 2 + 10)
    assert Decimal(value(page, "zoom")) > Decimal("1e35")
    assert (
        steps_back_to_zero(value(page, "center"), 200)
        == int(value(page, "max-iter")) / 1000
    )
    assert shown_pixels(page) != deep

    page.get_by_role("button", name="Back").click()
    expect(page.locator("#figure-zoom")).to_have_text("4.72e21")
    assert shown_pixels(page) == deep

    page.get_by_title("ember", exact=True).click()
    recolored = shown_pixels(page)
    assert recolored != deep
    expect(page.locator("#figure-steps")).to_have_text("0")

    scene = downloaded(page, "Download scene").decode()
    assert tomllib.loads(scene)["look"]["palette"] == "ember"
    assert render(scene) == recolored
    assert (
        Image.open(io.BytesIO(downloaded(page, "Download PNG"))).tobytes() == recolored
    )


def test_drag_keys_pinch_and_history_move_the_view(page):
    start, zoom = center(page), float(value(page, "zoom"))
    pixel = 4 / zoom / HEIGHT
    page.mouse.move(100, 120)
    page.mouse.down()
    page.mouse.move(160, 150, steps=5)
    page.mouse.up()
    dragged = center(page)
    assert dragged == pytest.approx(start + complex(-60, 30) * pixel)

    page.keyboard.press("ArrowUp")
    assert center(page) == pytest.approx(dragged + 24j * pixel)
    page.go_back()
    assert center(page) == dragged
    page.go_back()
    assert center(page) == start
    page.go_forward()
    assert center(page) == dragged
    page.reload()
    assert center(page) == dragged

    touch = page.context.new_cdp_session(page)
    for kind, gap in [
        ("touchStart", 10),
        ("touchMove", 20),
        ("touchMove", 40),
        ("touchEnd", None),
    ]:
        points = [{"x": 360 + side * gap, "y": 120} for side in (-1, 1) if gap]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(page.locator("#figure-zoom")).to_have_text(f"{4 * zoom:.3g}")
    assert center(page) == pytest.approx(dragged)


def test_a_late_reply_leaves_the_history_alone(page):
    zooms = [value(page, "zoom")]
    page.keyboard.press("+")
    zooms.append(value(page, "zoom"))
    late = held_edit(page, page.go_back)
    page.go_forward()
    late.continue_()
    assert value(page, "zoom") == zooms[1]
    expect(page.get_by_role("button", name="Forward")).to_be_disabled()
    page.go_back()
    assert value(page, "zoom") == zooms[0]
    expect(page.get_by_role("button", name="Back")).to_be_disabled()
    expect(page.get_by_role("button", name="Forward")).to_be_enabled()


def test_a_typed_limit_outlasts_zooming_and_reloading(page):
    page.get_by_text("More: Iteration").click()
    page.locator("[name=max-iter]").fill("50")
    page.keyboard.press("Enter")
    finish(page)
    page.reload()
    finish(page)
    page.keyboard.press("+")
    assert value(page, "max-iter") == "50"


def test_the_old_picture_moves_before_the_server_answers(page):
    before = page.locator("#picture").bounding_box()
    held_edit(page, lambda: page.keyboard.press("+"))
    assert page.locator("#picture").bounding_box()["height"] == 2 * before["height"]


def test_a_refused_formula_stays_to_be_given_its_parameter(page):
    for name, text in [("formula", "z^2 + a*c"), ("param", "a=1")]:
        page.locator(f"[name={name}]").fill(text)
        page.keyboard.press("Enter")
        finish(page)
        assert page.locator("#message").is_visible() == (name == "formula")
    assert (
        tomllib.loads(downloaded(page, "Download scene").decode())["formula"]["formula"]
        == "z^2 + a*c"
    )


def test_text_from_a_scene_stays_text(page):
    markup = "<img src=x onerror=alert(1)>"
    elements = page.locator("body *").count()
    drop(page, markup, f'[formula]\nformula = "{markup}"'.encode())
    expect(page.locator("#message")).to_contain_text(markup)
    assert page.locator("body *").count() == elements
    drop(page, "a.toml", f'[[layer]]\nname = "{markup}"'.encode())
    page.get_by_role("button", name="Copy render").click()
    expect(page.locator("#message")).to_contain_text(markup)
    assert page.locator("body *").count() == elements


def test_a_dropped_picture_opens_and_a_palette_colors_it(page, program):
    command = [
        program,
        "render",
        "--zoom",
        "50",
        "--center",
        "-0.75,0.1",
        "--size",
        "16x16",
        "-q",
        "-o",
        "-",
    ]
    drop(page, "place.png", subprocess.check_output(command))
    drop(page, "two.map", b"0 0 0\n252 0 252\n")
    assert (value(page, "zoom"), center(page)) == ("50", -0.75 + 0.1j)
    assert value(page, "palette") == "#000000,#ff00ff"
    drop(page, "rust-fractal.toml", b"palette = [0, 0, 0, 0, 255, 0]\n")
    assert (value(page, "zoom"), center(page)) == ("50", -0.75 + 0.1j)
    assert "#00ff00" in value(page, "palette")


def test_kept_places_become_an_animation(page, program, tmp_path):
    for _ in range(2):
        page.keyboard.press("+")
        finish(page)
        page.keyboard.press("k")
    page.get_by_role("button", name="Copy animate").click()
    expect(page.locator("#message")).to_contain_text("Copied")
    script = page.evaluate("navigator.clipboard.readText()")
    small = "--size 32x18 --frame-range :2 -q -o %d.png"
    script = script.replace("escapade", program).replace("-o flight.mp4", small)
    subprocess.run(["sh", "-e", "-c", script], cwd=tmp_path, check=True)
    first, second = [
        tomllib.loads(key.read_text())["view"] for key in sorted(tmp_path.glob("key-*"))
    ]
    assert Decimal(second["zoom"]) == 2 * Decimal(first["zoom"])
    assert (tmp_path / "1.png").exists()
