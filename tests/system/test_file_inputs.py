"""Compressed files, archives and Matrix Market dialects. One job reads many files."""

import bz2
import gzip
import io
import lzma
import sys
import tarfile
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import ArrayLike, NDArray
from process import BUILD, SOURCE_ROOT, assert_success, run_command, run_toroid

Array = NDArray[Any]
SMALL_MATRIX = np.arange(6.0).reshape(2, 3)
COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    "gz": lambda data: gzip.compress(data, 1),
    "bz2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
}


@pytest.fixture(scope="module")
def converter(tmp_path_factory: pytest.TempPathFactory) -> Path:
    program = tmp_path_factory.mktemp("converter") / "convert"
    flags = [
        f"-I{SOURCE_ROOT}/include",
        f"-L{BUILD}/.libs",
        f"-Wl,-rpath,{BUILD}/.libs",
        "-ltoroid",
    ]
    source = SOURCE_ROOT / "tests/support/convert.c"
    assert_success(run_command("mpicc", "-std=gnu23", source, *flags, "-o", program))
    return program


def read_files(converter: Path, files: Mapping[str, bytes], ranks: int) -> dict[str, Array | str]:
    """Returns each file's matrix, or its error message."""
    for name, content in files.items():
        Path(name).write_bytes(content)
    messages = assert_success(run_command(converter, *files, ranks=ranks)).splitlines()
    return {
        name: np.load(f"{name}.out.npy") if message == "ok" else message
        for name, message in zip(files, messages, strict=True)
    }


def check_files(converter: Path, cases: Mapping[str, tuple[bytes, ArrayLike]], ranks: int) -> None:
    """Each case is a file's content, and the expected matrix or a part of the expected error."""
    results = read_files(converter, {name: case[0] for name, case in cases.items()}, ranks)
    for name, (_, expected) in cases.items():
        result = results[name]
        if isinstance(expected, str):
            assert isinstance(result, str) and result.startswith(name) and expected in result, name
        else:
            assert np.array_equal(result, expected), (name, result)


def make_market(banner: str, body: str) -> bytes:
    return f"%%MatrixMarket {banner}\n{body}".encode()


def encode_market(array: Array) -> bytes:
    values = "".join(f"{value!r}\n" for value in array.T.ravel().tolist())
    return make_market("matrix array real general", f"{len(array)} {len(array.T)}\n{values}")


def encode_npy(array: Array) -> bytes:
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def encode_npz(save: Callable[..., None], **arrays: Array) -> bytes:
    stream = io.BytesIO()
    save(stream, **arrays)
    return stream.getvalue()


def make_tar(members: Mapping[str, bytes]) -> bytes:
    """A name that ends with a slash is a directory."""
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            info.type = tarfile.DIRTYPE if name.endswith("/") else tarfile.REGTYPE
            archive.addfile(info, io.BytesIO(content))
    return stream.getvalue()


def make_zip(members: Mapping[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


@pytest.mark.parametrize("ranks", [1, 3])
def test_compressed_files_larger_than_a_round(converter: Path, ranks: int) -> None:
    array = np.random.default_rng(1).integers(0, 50, (450, 500)) / 7
    text = encode_market(array)
    assert len(text) > 3 << 20
    blocks = [text[offset : offset + 65000] for offset in range(0, len(text), 65000)]
    files = {f"a.mtx.{suffix}": compress(text) for suffix, compress in COMPRESSORS.items()} | {
        "bgzip.mtx.gz": b"".join(COMPRESSORS["gz"](block) for block in [*blocks, b""]),
        "a.tar.gz": COMPRESSORS["gz"](make_tar({"README": b"text", "a.mtx": text})),
        "fortran.npy.gz": COMPRESSORS["gz"](encode_npy(np.asfortranarray(array))),
        "swapped.npy.gz": COMPRESSORS["gz"](encode_npy(array.astype(">f8"))),
        "stored.npz": encode_npz(np.savez, a=array),
        "deflated.npz": encode_npz(np.savez_compressed, a=array),
    }
    check_files(converter, {name: (content, array) for name, content in files.items()}, ranks)


def test_archive_member_selection(converter: Path) -> None:
    matrix, other = encode_market(SMALL_MATRIX), encode_market(np.eye(2))
    suitesparse = {"w/": b"", "w/w_b.mtx": other, "w/w.mtx": matrix, "w/w_names.txt": b"x"}
    zip_bytes = np.frombuffer(make_zip({"a.mtx": matrix}), "u1").reshape(1, -1)
    many = {f"matrix{index}.mtx": matrix for index in range(200)}
    cases: dict[str, tuple[bytes, ArrayLike]] = {
        "suitesparse": (gzip.compress(make_tar(suitesparse)), SMALL_MATRIX),
        "nested": (
            make_tar({f"./HB/{name}": data for name, data in suitesparse.items()}),
            SMALL_MATRIX,
        ),
        "macos": (make_zip({"a.mtx": matrix, "__MACOSX/._a.mtx": b"x"}), SMALL_MATRIX),
        "non-ascii": (make_zip({"größe.mtx": matrix, "README": b"x"}), SMALL_MATRIX),
        "non-ascii-tar": (make_tar({"größe.mtx": matrix, "README": b"x"}), SMALL_MATRIX),
        "only-member": (lzma.compress(make_tar({"data.txt": matrix})), SMALL_MATRIX),
        "zip-as-data": (encode_npy(zip_bytes), zip_bytes),
        "two": (
            encode_npz(np.savez, a=SMALL_MATRIX, b=SMALL_MATRIX),
            "2 matrix files: a.npy, b.npy; extract",
        ),
        "unrelated": (make_tar(suitesparse | {"w/v.mtx": other}), "w/w_b.mtx, w/w.mtx, w/v.mtx"),
        "many": (make_zip(many), "200 matrix files: matrix0.mtx, matrix1.mtx"),
        "none": (make_tar({"a.rb": b"x", "b.txt": b"y"}), "named *.mtx or *.npy: a.rb, b.txt"),
        "empty-zip": (make_zip({}), "is an empty archive"),
        "empty-gzip": (gzip.compress(b""), "is an empty archive"),
        "short-npy": (gzip.compress(encode_npy(SMALL_MATRIX)[:-1]), "is truncated"),
        "short-text": (gzip.compress(matrix[:-4]), "it ends after 5 of 6 entries"),
        "bad-value": (bz2.compress(matrix.replace(b"4.0", b"x")), ":6: the value 'x'"),
    }
    check_files(converter, cases, ranks=2)


def test_corrupt_archives_never_give_a_wrong_matrix(converter: Path) -> None:
    array = np.random.default_rng(2).random((4, 3))
    text = encode_market(array)
    archives = {suffix: compress(text) for suffix, compress in COMPRESSORS.items()} | {
        # Without compression, only the checksum reveals a changed digit.
        "stored.gz": gzip.compress(text, 0),
        "tar.gz": gzip.compress(make_tar({"a.mtx": text})),
        "tar.xz": COMPRESSORS["xz"](make_tar({"a.mtx": text})),
        "npz": encode_npz(np.savez, a=array),
    }
    files = {}
    for suffix, content in archives.items():
        for offset in range(1, len(content), 5):
            files[f"truncated{offset}.{suffix}"] = content[:offset]
            flipped = bytes([content[offset] ^ 1])
            files[f"flipped{offset}.{suffix}"] = content[:offset] + flipped + content[offset + 1 :]
    results = read_files(converter, files, ranks=0)
    for name, result in results.items():
        if isinstance(result, str):
            assert result.startswith(name)
        else:
            # A zip file's members can be intact when its central directory is not.
            assert np.array_equal(result, array), name
            assert name.startswith("flipped") or name.endswith("npz")
    for suffix in archives:
        assert "truncated, corrupt" in results[f"truncated101.{suffix}"]
        assert "truncated, corrupt" in results[f"flipped101.{suffix}"]


def test_checksum_error_after_the_last_entry(converter: Path) -> None:
    """All entries are parsed before any rank reads the checksum."""
    padding = b"%\n" * 400000
    files = {
        "a.npy.gz": encode_npy(SMALL_MATRIX) + padding,
        "a.mtx.gz": encode_market(SMALL_MATRIX) + padding,
    }
    cases = {
        name: (gzip.compress(content)[:-8] + bytes(8), "archive: incorrect data check")
        for name, content in files.items()
    }
    check_files(converter, cases, ranks=2)


def test_memory_does_not_grow_with_the_decompressed_size(converter: Path) -> None:
    comments = gzip.compress((b"%" * 1023 + b"\n") * 1024)
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peaks_kib = []
    for mebibytes in (1, 256):
        Path("a.mtx.gz").write_bytes(
            gzip.compress(encode_market(SMALL_MATRIX)) + comments * mebibytes
        )
        status, peak = assert_success(
            run_command(sys.executable, "-c", script, converter, "a.mtx.gz")
        ).split()
        assert status == "ok"
        peaks_kib.append(int(peak))
    assert peaks_kib[1] - peaks_kib[0] < 64 << 10


def test_command_reads_compressed_operands() -> None:
    Path("a.mtx.gz").write_bytes(gzip.compress(encode_market(SMALL_MATRIX)))
    np.savez_compressed("b.npz", SMALL_MATRIX.T)
    run_toroid("multiply a.mtx.gz b.npz -o c.npy")
    assert np.array_equal(np.load("c.npy"), SMALL_MATRIX @ SMALL_MATRIX.T)


SKEW = "matrix array real skew-symmetric"
ARRAY = "matrix array real general"
PATTERN = "matrix coordinate pattern general"
DIALECTS: dict[str, tuple[str, str, ArrayLike]] = {
    "float": ("matrix coordinate float general", "1 2 1\n1 2 0.5\n", [[0, 0.5]]),
    "unsigned": ("matrix array unsigned-integer general", "1 2\n7\n8\n", [[7, 8]]),
    "mtx-object": ("mtx array real general", "1 2\n7\n8\n", [[7, 8]]),
    "vector": ("vector array real general", "2\n7\n8\n", [[7], [8]]),
    "sparse-vector": ("vector coordinate real general", "3 2\n3 7\n1 1D0\n", [[1], [0], [7]]),
    "vector-index": ("vector coordinate real general", "3 1\n4 7\n", ":3: the row 4 is not"),
    "exponents": (ARRAY, "1 3\n0.5-101\n-.25+300\n1Q2\n", [[0.5e-101, -0.25e300, 100]]),
    "exponent-overflow": (ARRAY, "1 1\n0.5+999\n", "0.5+999 is too large"),
    "difference": (ARRAY, "1 1\n1.5-2\n", "'1.5-2' is not a number"),
    "range": (ARRAY, "1 1\n100-200\n", "'100-200' is not a number"),
    "pattern-ones": (PATTERN, "1 3 2\n1 1 1\n1 3\n", [[1, 0, 1]]),
    "pattern-value": (PATTERN, "1 3 1\n1 1 2.5\n", ":3: the banner's field is 'pattern', but"),
    "skew": (SKEW, "3 3\n0\n4\n0\n", [[0, 0, -4], [0, 0, 0], [4, 0, 0]]),
    "skew-diagonal": (SKEW, "3 3\n0\n1\n4\n0\n6\n0", [[0, -1, -4], [1, 0, -6], [4, 6, 0]]),
    "skew-nonzero": (SKEW, "2 2\n0\n1\n9\n", "entry (2, 2) is 9 and not 0"),
    "skew-imaginary": (SKEW.replace("real", "complex"), "1 1\n0 2\n", "(1, 1) is 2i and not 0"),
    "skew-count": (SKEW, "3 3\n0\n1\n4\n0\n", "has 4 entries; a skew-symmetric array"),
    "empty": (ARRAY, "0 3", np.zeros((0, 3))),
}


@pytest.mark.parametrize("ranks", [1, 4])
def test_market_dialects(converter: Path, ranks: int) -> None:
    cases = {name: (make_market(*case[:2]), case[2]) for name, case in DIALECTS.items()}
    check_files(converter, cases, ranks)


def test_compressed_skew_array_with_diagonal_is_read_twice(converter: Path) -> None:
    lower = np.tril(np.random.default_rng(3).integers(1, 50, (400, 400)) / 7, -1)
    values = "".join(f"{value!r}\n" for value in lower.T[np.triu_indices(400)].tolist())
    content = COMPRESSORS["gz"](make_market(SKEW, f"400 400\n{values}"))
    check_files(converter, {"a.mtx.gz": (content, lower - lower.T)}, ranks=2)
