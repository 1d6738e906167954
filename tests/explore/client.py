"""Starts `escapade explore`, and calls it as the page does."""

import http.client
import json
import re
import subprocess
from pathlib import Path
from urllib.parse import urlsplit


class Refusal(Exception):
    def __init__(self, status, message):
        super().__init__(f"{status}: {message}")
        self.status = status
        self.message = message


class Server:
    def __init__(self, program, *arguments, **options):
        command = [program, "explore", "--quiet", *arguments]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, **options
        )
        self.url = self.process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:")
        self.address = urlsplit(self.url)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def connect(self):
        return http.client.HTTPConnection(self.address.netloc, timeout=300)

    def request(self, method, path, body=None, headers=None):
        """Sends one request on a connection of its own, and gives the response."""
        connection = self.connect()
        connection.request(method, path, body, headers or {})
        return connection.getresponse()

    def call(self, call, file=b"", connection=None, **head):
        """Gives the reply's head and its bytes."""
        connection = connection or self.connect()
        body = json.dumps(head).encode() + b"\n" + file
        connection.request("POST", self.address.path + call, body)
        response = connection.getresponse()
        reply = response.read()
        if response.status != 200:
            raise Refusal(response.status, reply.decode(errors="replace"))
        line, _, rest = reply.partition(b"\n")
        return json.loads(line), rest

    def edited(self, scene=None, move=None, **settings):
        """Gives the state after a move and settings, whose names have _ for -."""
        head = (
            {"move": {"x": 0, "y": 0, "magnify": 1, "turn": 0, **move}} if move else {}
        )
        return self.call(
            "edit",
            scene=scene or self.call("describe")[0]["scene"],
            settings={name.replace("_", "-"): text for name, text in settings.items()},
            **head,
        )[0]["state"]

    def resident_mib(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024
