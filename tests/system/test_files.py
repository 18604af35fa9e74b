"""Matrix file input and output, compared with NumPy and SciPy."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from numpy.typing import NDArray
from process import (
    BUILD,
    SANITIZED_BUILD,
    assert_error_exit,
    run_command,
    run_expecting_error,
    run_toroid,
)

Array = NDArray[Any]
REAL = "%%MatrixMarket matrix coordinate real general\n"


def random_array(rows: int, columns: int, dtype: str = "f8") -> Array:
    generator = np.random.default_rng(rows)
    real, imaginary = 40 * generator.standard_normal((2, rows, columns))
    values = real + 1j * imaginary if "c" in dtype else real
    return np.array(values > 0 if "b" in dtype else abs(values) if "u" in dtype else values, dtype)


def convert_file(
    source: str, shape: tuple[int, ...], target: str, ranks: int = 3, options: str = ""
) -> None:
    """Passes a file through the command unchanged, as the addend of an empty product."""
    np.save("left.npy", np.zeros((shape[0], 0), "f4"))
    np.save("right.npy", np.zeros((0, shape[1]), "f4"))
    build = SANITIZED_BUILD if "sanitized" in source else BUILD
    run_toroid(f"multiply left.npy right.npy --add {source} -o {target} {options}", ranks, build)


def read_back(source: str, shape: tuple[int, ...], ranks: int = 3, options: str = "") -> Array:
    convert_file(source, shape, "back.npy", ranks, options)
    return np.array(np.load("back.npy"))


def assert_identical(actual: Array, expected: Array) -> None:
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


TYPES = {
    "f4": ["<f2", "<f4", ">f4"],
    "f8": ["<f8", ">f8", "|b1", "|i1", ">i2", "<i4", ">i8", "|u1", "<u2", ">u4", "<u8"],
    "c8": ["<c8", ">c8"],
    "c16": ["<c16", ">c16"],
}


@pytest.mark.parametrize("stored, read_as", [(t, dtype) for dtype in TYPES for t in TYPES[dtype]])
def test_npy_types_orders_and_versions(stored: str, read_as: str) -> None:
    index = TYPES[read_as].index(stored)
    array = random_array(37, 23, stored)
    with open("a.npy", "wb") as file:
        np.lib.format.write_array(  # type: ignore[no-untyped-call]
            file, np.asfortranarray(array) if index % 2 else array, (1 + index % 3, 0)
        )
    assert_identical(read_back("a.npy", array.shape, options="--block 5"), array.astype(read_as))


@pytest.mark.parametrize("rows, columns", [(1500, 1201), (1200000, 2), (2, 600000), (1, 5), (0, 4)])
@pytest.mark.parametrize("order", "CF")
def test_npy_shapes(rows: int, columns: int, order: str) -> None:
    array = random_array(rows, columns)
    np.save("a.npy", np.asfortranarray(array) if order == "F" else array)
    assert_identical(read_back("a.npy", array.shape, ranks=2), array)


@pytest.mark.parametrize(
    "stored, layout", [("<f8", "--grid 2x2 --block 2050"), (">i4", "--grid 1x4 --block 3")]
)
def test_npy_long_columns_are_read_in_place(stored: str, layout: str) -> None:
    array = random_array(7001, 8, stored)
    np.save("sanitized.npy", np.asfortranarray(array))
    assert_identical(read_back("sanitized.npy", array.shape, 4, layout), array.astype("f8"))


def test_npy_value_too_large_on_one_rank() -> None:
    np.save("a.npy", np.asfortranarray(np.tile([1, 1e99], (3000, 1))))
    run_expecting_error(
        "transpose a.npy -o b.npy --precision s --block 1", "too large for single", ranks=2
    )


def test_npy_vector_is_a_column_sanitized() -> None:
    np.save("sanitized.npy", np.arange(9))
    assert_identical(read_back("sanitized.npy", (9, 1), ranks=2), np.arange(9.0).reshape(9, 1))


@pytest.mark.parametrize(
    "storage, field, symmetry",
    [
        (storage, field, symmetry)
        for storage in ("array", "coordinate")
        for field, symmetry in [
            ("real", "general"),
            ("integer", "symmetric"),
            ("real", "skew-symmetric"),
            ("complex", "symmetric"),
            ("complex", "skew-symmetric"),
            ("complex", "hermitian"),
        ]
    ]
    + [("coordinate", "pattern", "general"), ("coordinate", "pattern", "symmetric")],
)
def test_market_formats_fields_and_symmetries(storage: str, field: str, symmetry: str) -> None:
    array = random_array(31, 31, "c16" if field == "complex" else "f8").round()
    array[random_array(31, 31) > 10] = 0
    transposes = {"symmetric": array.T, "skew-symmetric": -array.T, "hermitian": array.conj().T}
    array = array + transposes.get(symmetry, 0)
    array = (array != 0) * 1.0 if field == "pattern" else array
    stored = array.astype(int) if field == "integer" else array
    matrix = stored if storage == "array" else scipy.sparse.coo_matrix(stored)
    scipy.io.mmwrite("a.mtx", matrix, field=field, symmetry=symmetry)
    if (storage, field, symmetry) == ("array", "complex", "skew-symmetric"):
        # SciPy writes this one with its diagonal, contrary to the format and its own reader.
        header = Path("a.mtx").read_text().splitlines(keepends=True)[:3]
        lower_triangle = array.T[np.triu_indices(31, 1)]
        Path("a.mtx").write_text("".join(header + [f"{z.real} {z.imag}\n" for z in lower_triangle]))
    assert np.array_equal(read_back("a.mtx", array.shape, ranks=4, options="--block 3"), array)


VALID_MARKET = REAL + "% a comment\n2 3 4\n1 1 1.5\n2 3 -2e1\n1 2 0.25\n1 2 0.5\n"


@pytest.mark.parametrize(
    "text",
    [
        VALID_MARKET.upper().replace("\n", "\r\n"),
        VALID_MARKET.lower().replace("\n", "\r").rstrip(),
        "\ufeff\n" + VALID_MARKET.replace("\n", " \n\n\t").replace(" ", "\t\xa0 "),
        VALID_MARKET.replace("e1", "D+01 % a note\n% another").replace("a comment", "long " * 2000),
    ],
    ids=["capitals-crlf", "cr", "blanks", "comments"],
)
def test_market_whitespace_case_and_comments(text: str) -> None:
    Path("a.txt").write_bytes(text.encode())
    assert_identical(read_back("a.txt", (2, 3), ranks=6), np.array([[1.5, 0.75, 0], [0, 0, -20]]))


@pytest.mark.parametrize("dtype, precision", [("f4", "s"), ("f8", "d"), ("c8", "c"), ("c16", "z")])
def test_market_round_trip_is_bit_exact(dtype: str, precision: str) -> None:
    array = random_array(500, 400, dtype) / 3
    limits = np.finfo(array.real.dtype)
    array[0, :6] = [-0.0, np.inf, np.nan, limits.max, limits.tiny, limits.smallest_subnormal]
    np.save("a.npy", array)
    convert_file("a.npy", array.shape, "a.mtx")
    assert np.array_equal(scipy.io.mmread("a.mtx"), array, equal_nan=True)
    assert_identical(read_back("a.mtx", array.shape, 2, f"--precision {precision}"), array)


def test_market_round_trip_sanitized() -> None:
    Path("sanitized.mtx").write_text(VALID_MARKET)
    convert_file("sanitized.mtx", (2, 3), "b.mtx", ranks=2)
    assert Path("b.mtx").read_text().split()[5:] == "2 3 1.5 0 0.75 0 0 -20".split()


def make_npy(dictionary: str, version: int = 1) -> bytes:
    return b"\x93NUMPY" + bytes([version, 0, len(dictionary), 0]) + dictionary.encode() + bytes(32)


def make_npy_array(descr: str = "'<f8'", shape: str = "(2, 2)") -> bytes:
    return make_npy(f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}")


INVALID_FILES: list[tuple[str | bytes, str]] = [
    ("", "bad: is empty"),
    ("1 2\n3 4\n", "bad: is not a NumPy file, and lacks the banner"),
    (b"\x1f\x8b\x08", "bad: is a truncated, corrupt or unsupported archive"),
    (VALID_MARKET.encode("utf-16"), "bad: is UTF-16"),
    (REAL.replace("real", "rael"), "bad:1: the banner's field is 'rael'"),
    (REAL, "bad: is truncated before"),
    (REAL + "2 -2 1\n", "bad:2: the column count -2 is not between"),
    (REAL + "2 2 2\n1 1 1.000\n", "bad:3: is truncated: it ends after 1 of 2"),
    (REAL + "2 2 1\n1 1 1\n\n2 2 1\n", "bad:5: more entries than the 1"),
    (REAL + "2 2 2\r\n1 1 1\r\n3 1 1\r\n", "bad:4: the row 3 is not between 1 and 2"),
    (REAL + "2 2 2\n1 1 1,5\n1 1 x\n", "bad:3: the value '1,5' is not a number"),
    (REAL + "2 2 1\n1 1 1\0\0\n", "bad:3: the line contains a NUL"),
    (REAL + "2 2 1\n1 1\n", "bad:3: the value is missing"),
    (REAL + "2 2 1\n1 1 1 2\n", "bad:3: unexpected token '2'"),
    (REAL + "2 2 1\n1 1 1e999\n", "bad:3: the value 1e999 is too large"),
    (REAL + "2 2 1\n1 1 \x1b[2J\n", "bad:3: the value '?[2J'"),
    (REAL + "2 2 1\n1 1 " + "1" * 9999, "bad:3: the line is longer"),
    (REAL + "2 2 400001\n" + "1 1 0.125\n" * 400000 + "1 x 1\n", "bad:400003: the column 'x'"),
    (REAL + "3000000 3000000 0\n", "bad: a 3000000x3000000 matrix needs"),
    (REAL + "9000000000000 9000000000000 0\n", "bad:2: a 9000000000000x9000000000000 matrix"),
    (REAL.replace("coordinate", "array") + "40000 40000\n1\n", "bad:2: is truncated"),
    (REAL.replace("general", "symmetric") + "2 3 0\n", "bad:2: a matrix with a symmetry must"),
    (REAL.replace("general", "symmetric") + "2 2 2\n2 1 5\n1 2 5\n", "bad:4: a matrix with a sym"),
    (REAL.replace("general", "skew-symmetric") + "2 2 1\n1 1 5\n", "bad:3: a skew-symmetric"),
    (make_npy_array()[:30], "bad: is truncated within"),
    (make_npy_array()[:-1], "bad: is truncated: a 2x2 array takes 32 bytes"),
    (make_npy_array(shape="(4000000000000, 4000000000000)"), "bad: is truncated"),
    (make_npy_array(shape="(2, 2, 1)"), "bad: has 3 dimensions"),
    (make_npy_array(shape="(2, -2)"), "bad: the NumPy header has no valid 'shape'"),
    (make_npy_array(descr="'|O'"), "bad: has element type '|O'"),
    (make_npy_array(descr="[('x', '<f8')]"), "bad: has a structured dtype"),
    (make_npy("{}", version=9), "bad: has .npy version 9"),
]


@pytest.mark.parametrize("content, message", INVALID_FILES, ids=[case[1] for case in INVALID_FILES])
def test_invalid_file_is_rejected(content: str | bytes, message: str) -> None:
    Path("bad").write_bytes(content.encode() if isinstance(content, str) else content)
    Path("c.npy").write_text("old")
    run_expecting_error("multiply bad bad -o c.npy", message, ranks=2)
    assert Path("c.npy").read_text() == "old"


def test_paths_that_are_not_files() -> None:
    np.save("a.npy", np.eye(2))
    os.mkfifo("pipe.npy")
    run_expecting_error("multiply a.npy absent.mtx -o c.npy", "absent.mtx: No such file")
    run_expecting_error("multiply . a.npy -o c.npy", ".: is a directory")
    run_expecting_error("multiply pipe.npy a.npy -o c.npy", "pipe.npy: is not a regular file")
    run_expecting_error(
        "multiply a.npy a.npy -o pipe.npy", "pipe.npy: exists and is not a regular file"
    )
    run_expecting_error("multiply a.npy a.npy -o absent/c.npy", "absent/c.npy: cannot create")
    run_expecting_error("multiply a.npy a.npy -o c.csv", "c.csv: the name must end in .npy or .mtx")


def test_output_replaces_an_input_through_a_link() -> None:
    target = Path("ufs:" + "long" * 60, "x" * 240 + ".npy")
    target.parent.mkdir()
    np.save(target, 3 * np.eye(5))
    target.chmod(0o640)
    Path("a.npy").symlink_to(target)
    run_toroid(f"multiply {target} a.npy -o a.npy")
    assert np.array_equal(np.load(target), 9 * np.eye(5))
    assert Path("a.npy").is_symlink() and target.stat().st_mode & 0o777 == 0o640
    assert list(target.parent.iterdir()) == [target]


@pytest.mark.parametrize("name", ["c.npy", "c.mtx"])
def test_full_disk_keeps_the_old_file(name: str) -> None:
    if run_command("unshare", "-rm", "true").returncode != 0:
        pytest.skip("mounting a tmpfs needs user namespaces")
    np.save("a.npy", random_array(300, 300))
    Path("disk").mkdir()
    script = f"""mount -t tmpfs -o size=500k none disk && echo old >disk/{name} || exit 9
        mpirun -n 3 "$0" multiply a.npy a.npy -o disk/{name}; status=$?
        cp -r disk after; exit $status"""
    result = run_command("unshare", "-rm", "sh", "-c", script, BUILD / "toroid")
    assert_error_exit(result, f"disk/{name}: cannot write: No space left")
    assert {path.name: path.read_text() for path in Path("after").iterdir()} == {name: "old\n"}
