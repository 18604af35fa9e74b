#!/usr/bin/python3
"""Times the library and the command on files in the page cache, against NumPy and SciPy."""
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy
import scipy
import scipy.io
import scipy.sparse

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.process import BUILD, build_mpirun_command


def measure_min_seconds(function: Callable[[], object]) -> float:
    """Returns the minimum seconds of five runs, or of as many as start within ten seconds."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 10:
        for output in Path().glob("out.*"):
            output.unlink()
        start = time.monotonic()
        function()
        times.append(time.monotonic() - start)
    return min(times)


def time_durable_write(write: Callable[[], object], path: str) -> float:
    """Includes an fsync of `path`, as Toroid's writes do."""

    def write_and_sync() -> None:
        write()
        with open(path, "rb") as file:
            os.fsync(file.fileno())

    return measure_min_seconds(write_and_sync)


def time_command(arguments: str, output: str = "out.npy") -> float:
    command = build_mpirun_command(2, f"{BUILD}/toroid {arguments} -o {output}")
    return measure_min_seconds(
        lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    )


def time_startup() -> float:
    numpy.save("tiny.npy", numpy.ones((2, 2)))
    return time_command("transpose tiny.npy")


def time_library_io(path: str) -> list[float]:
    """Returns the library's seconds to read `path`, and to write the matrix again."""
    command = build_mpirun_command(2, f"{BUILD}/bench/files {path} out{Path(path).suffix}")
    return [float(field) for field in subprocess.check_output(command).split()]


def print_rates(label: str, path: str, seconds: dict[str, float]) -> None:
    size = os.path.getsize(path) / 1e6
    rates = ", ".join(f"{name} {size / elapsed:.0f}" for name, elapsed in seconds.items())
    print(f"{label}, {size:.0f} MB, in MB/s: {rates}")


def time_read(
    label: str, path: str, startup_seconds: float, peer: Callable[[str], object]
) -> float:
    """Returns the library's seconds for writing."""
    command_seconds = time_command(f"matvec {path} x.npy") - startup_seconds
    read_seconds, write_seconds = time_library_io(path)
    timings = {
        "library": read_seconds,
        "matvec": command_seconds,
        "peer": measure_min_seconds(lambda: peer(path)),
    }
    print_rates(f"Reading {label}", path, timings)
    return write_seconds


def time_npy(rng: numpy.random.Generator, startup_seconds: float) -> None:
    array = rng.random((9000, 11000))
    numpy.save("x.npy", rng.random(11000))
    for order, stored in (("C", array), ("Fortran", numpy.asfortranarray(array))):
        numpy.save("a.npy", stored)
        write_seconds = time_read(f".npy in {order} order", "a.npy", startup_seconds, numpy.load)
        copy_timings = {
            "transpose": time_command("transpose a.npy") - startup_seconds,
            "a plain copy": time_durable_write(
                lambda: shutil.copyfile("a.npy", "out.npy"), "out.npy"
            ),
        }
        print_rates("Reading, transposing and writing it", "a.npy", copy_timings)
    peer_write_seconds = time_durable_write(lambda: numpy.save("out.npy", array), "out.npy")
    print_rates("Writing .npy", "a.npy", {"library": write_seconds, "peer": peer_write_seconds})


def time_matrix_market(rng: numpy.random.Generator, startup_seconds: float) -> None:
    numpy.save("x.npy", rng.random(4000))
    # A parser that branches on the sign is faster on the first.
    for kind, draw in (("positive", rng.random), ("signed", rng.standard_normal)):
        square = draw((4000, 4000))
        peer_write_seconds = time_durable_write(
            lambda: scipy.io.mmwrite("out.mtx", square, precision=17), "out.mtx"
        )
        os.rename("out.mtx", "a.mtx")
        write_seconds = time_read(f"a {kind} .mtx array", "a.mtx", startup_seconds, scipy.io.mmread)
    numpy.save("a.npy", square)
    command_seconds = time_command("transpose a.npy", "out.mtx") - startup_seconds
    print_rates(
        "Writing it",
        "a.mtx",
        {"library": write_seconds, "transpose": command_seconds, "peer": peer_write_seconds},
    )
    sparse = scipy.sparse.coo_matrix(square * (rng.random(square.shape) < 0.25))
    scipy.io.mmwrite("a.mtx", sparse, precision=17)
    time_read(
        ".mtx coordinates", "a.mtx", startup_seconds, lambda path: scipy.io.mmread(path).toarray()
    )


def time_files() -> None:
    rng = numpy.random.default_rng(1)
    startup_seconds = time_startup()
    print(f"The peers are NumPy {numpy.__version__} and SciPy {scipy.__version__}")
    print(
        f"Starting and stopping the command takes {startup_seconds:.2f} s, which is left out below"
    )
    time_npy(rng, startup_seconds)
    time_matrix_market(rng, startup_seconds)


def main() -> None:
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        time_files()


if __name__ == "__main__":
    main()
