"""Tests each rule that keeps the server to its owner."""

import gzip
import json
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from client import Refusal, Server

LONG_WORK = {"center": "-1.9,0", "zoom": "1e6", "max_iter": "1e14", "cycles": "off"}


def test_it_listens_on_loopback_only(server):
    listening = [
        fields[1]
        for table in Path("/proc/net").glob("tcp*")
        for fields in map(str.split, table.read_text().splitlines())
        if fields[1].endswith(f":{server.address.port:04X}") and fields[3] == "0A"
    ]
    assert listening == [f"0100007F:{server.address.port:04X}"]


def test_each_server_has_a_long_token_of_its_own(server, program):
    with Server(program, "--no-open") as other:
        assert other.address.path != server.address.path
        assert len(other.address.path.strip("/")) == 32
        assert server.request("GET", other.address.path).status == 403


def test_a_port_in_use_is_refused(server, program):
    command = [program, "explore", "--no-open", "--port", str(server.address.port)]
    run = subprocess.run(
        command, capture_output=True, text=True, timeout=60, check=False
    )
    assert (run.returncode, run.stdout) == (2, "")
    assert "in use" in run.stderr


@pytest.mark.parametrize("method", ["GET", "POST", "HEAD", "OPTIONS", "PUT"])
def test_every_request_needs_the_token(server, method):
    root = server.address.path
    for path in ["/", "/main.js", "/describe", root[:-2] + "/", root[:-2] + "x/draw"]:
        response = server.request(method, path)
        assert response.status == 403
        assert root[1:-2].encode() not in response.read()


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("localhost:9000", 200),
        ("127.0.0.1", 200),
        ("[::1]:1", 200),
        ("example.com", 403),
        ("localhost.example.com:80", 403),
        ("127.0.0.1.example.com", 403),
        ("localhost:80@example.com", 403),
    ],
)
def test_only_a_loopback_host_or_origin_is_served(server, name, status):
    for headers in [{"Host": name}, {"Origin": f"http://{name}"}]:
        root = server.address.path
        assert server.request("GET", root, None, headers).status == status
        assert server.request("POST", root + "status", "", headers).status == status


def test_an_opaque_origin_is_refused(server):
    response = server.request("GET", server.address.path, None, {"Origin": "null"})
    assert response.status == 403


def test_no_request_can_name_a_file(server, program, tmp_path):
    palette, look = tmp_path / "mine.map", tmp_path / "mine.toml"
    palette.write_text("1 2 3\n200 100 0\n")
    look.write_text('[look]\npalette = "ember"\n')
    subprocess.check_output([program, "info", "--look", look, "--palette", palette])
    scene = server.edited()["scene"]
    scenes = [
        f'[look]\npalette = "{palette}"',
        f'[look]\nlook = "{look}"',
        f'[[layer]]\npalette = "{palette}"',
        f'[look]\npalette = "{tmp_path}/missing.map"',
    ]
    place = {"kind": "julia", "x": 0, "y": 0, "quality": "full"}
    requests = [
        ("edit", {"scene": scene, "settings": {"palette": str(palette)}}),
        ("edit", {"scene": scene, "settings": {"look": str(look)}}),
        ("lanes", {"scene": scene, "order": f"{tmp_path}/a.npy", "schedule": "auto"}),
        *[("drop", {"name": "a.toml", "file": text.encode()}) for text in scenes],
        *[
            (call, {"scene": text, **place})
            for text in scenes
            for call in ["edit", "draw", "go", "commands"]
        ],
    ]
    for call, head in requests:
        with pytest.raises(Refusal, match="cannot name a file"):
            server.call(call, **head)


def test_a_dropped_file_is_read_from_its_bytes_and_not_by_its_name(server, tmp_path):
    scene = tmp_path / "mine.toml"
    scene.write_text("[view]\nzoom = 77\n")
    head, _ = server.call("drop", b"[view]\nzoom = 5\n", name=str(scene))
    assert head["state"]["values"]["zoom"] == "5"


def test_only_the_embedded_files_are_served(server):
    for name in ["../CMakeLists.txt", "%2e%2e/tsconfig.json", "/etc/hostname"]:
        assert server.request("GET", server.address.path + name).status == 404


def test_sizes_are_limited(server):
    for size in ["8193x2", "5000x5000"]:
        with pytest.raises(Refusal, match="too large"):
            server.call("draw", scene=f'[view]\nsize = "{size}"', quality="full")
    too_many = server.call("describe")[0]["most_bytes"] + 1
    path = server.address.path + "drop"
    assert server.request("POST", path, bytes(too_many)).status == 413
    packed = gzip.compress(bytes(too_many), 1)
    response = server.request("POST", path, packed, {"Content-Encoding": "gzip"})
    assert response.status == 413


def test_bad_input_gets_a_message_and_the_server_goes_on(server):
    scene = server.edited()["scene"]
    move = {"x": 0, "y": 0, "turn": 0}
    bodies = [
        b"",
        b"\xff\x00",
        b"[]",
        b"[" * 100_000,
        b'{"scene": 5}',
        b'{"scene": "zoom = = 1"}',
        *[
            json.dumps({"scene": scene, **head}).encode()
            for head in [
                {"settings": {"formula": "z^^2"}},
                {"settings": {"device": "cpu"}},
                {"settings": {"zoom": 5}},
                {"move": {**move, "magnify": 0}},
                {"move": {**move, "magnify": 1e-30}},
                {"move": {**move, "magnify": 1, "x": 1e300}},
            ]
        ],
    ]
    for call in ["edit", "draw", "go", "drop", "lanes", "commands"]:
        for body in bodies:
            response = server.request("POST", server.address.path + call, body)
            assert response.status == 400, (call, body[-80:])
            assert len(response.read()) > 10
    with socket.create_connection(("127.0.0.1", server.address.port)) as raw:
        raw.sendall(b"\x16\x03\x01 nonsense\r\n\r\n")
    assert server.call("draw", scene=scene, quality="coarse")[1].startswith(b"\x89PNG")


def await_iteration(server):
    while server.call("status")[0]["stage"] != "iterate":
        time.sleep(0.02)


def start_long_work(server, pool):
    state = server.edited(**LONG_WORK, size="97x65")
    scene = state["scene"] + "\n[survey]\nmax_iter = 1\nquantiles = []\n"
    work = pool.submit(server.call, "draw", scene=scene, quality="full")
    await_iteration(server)
    return work


def test_a_new_gesture_cancels_the_work_in_hand(server):
    with ThreadPoolExecutor() as pool:
        work = start_long_work(server, pool)
        server.edited(move={"magnify": 2})
        assert work.exception(timeout=30).status == 409


def test_ctrl_c_ends_it_in_the_middle_of_a_picture(program):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with (
        ThreadPoolExecutor() as pool,
        Server(program, "--no-open", preexec_fn=as_in_a_terminal) as server,
    ):
        start_long_work(server, pool)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(timeout=30) == -signal.SIGINT
