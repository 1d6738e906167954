import io
import os
import subprocess

import pytest
from client import Server
from PIL import Image


@pytest.fixture(scope="session")
def program():
    return os.environ["ESCAPADE"]


@pytest.fixture(scope="session")
def server(program):
    with Server(program, "--no-open", "--size", "96x64") as running:
        yield running


@pytest.fixture
def render(program):
    """Gives the pixels that `escapade render` draws for the text of a scene."""

    def pixels(scene):
        command = [program, "render", "-", "--quiet", "-o", "-"]
        png = subprocess.check_output(command, input=scene.encode())
        return Image.open(io.BytesIO(png)).tobytes()

    return pixels
