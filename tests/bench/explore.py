"""Times `escapade explore` at its HTTP interface.

Usage: explore.py PROGRAM GESTURES [SCENE...] [FLAGS]
"""

import statistics
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "explore"))
from client import Server


def gesture(server, connection, scene, number, qualities):
    """Zooms in or out by a wheel's notch, and gives the times at which pictures come."""
    start = time.perf_counter()
    move = {"x": 0.01, "y": 0.02, "magnify": 2, "turn": 0}
    if number % 2:
        move = {"x": -0.02 + 1e-4, "y": -0.04, "magnify": 0.5, "turn": 0}
    settings = {"size": "1920x1080", "max-iter": "auto"}
    head, _ = server.call(
        "edit", b"", connection, scene=scene, move=move, settings=settings
    )
    times = []
    for quality in qualities:
        head, _ = server.call(
            "draw", b"", connection, scene=head["state"]["scene"], quality=quality
        )
        times.append(1000 * (time.perf_counter() - start))
    return head, times


def main():
    program, gestures, *arguments = sys.argv[1:]
    with Server(program, "--no-open", *arguments) as server:
        connection = server.connect()
        scene = server.call("describe")[0]["scene"]
        qualities = ["coarse", "full", "fine"]
        rows, memory = [], []
        for number in range(-2, int(gestures)):
            head, times = gesture(server, connection, scene, number, qualities)
            scene = head["state"]["scene"]
            if number >= 0:
                rows.append(times)
                memory.append(server.resident_mib())
    figures = [
        f"{quality} {statistics.median(times):.1f} (worst {max(times):.1f})"
        for quality, times in zip(qualities, zip(*rows))
    ]
    marks = [f"{memory[(len(memory) - 1) * tenth // 10]:.0f}" for tenth in (1, 5, 10)]
    print(
        f"{', '.join(figures)} ms; {', '.join(marks)} MiB at a tenth, half and the end"
    )


main()
