"""The shape of the tree and of what it installs."""

import os
import re
import shlex
import shutil
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from process import BUILD, SOURCE_ROOT, assert_success, make_starpu_environment, run_command

# Within a group, a directory includes only itself and earlier ones.
LAYERS = {
    "algos": "layout schedule patterns model methods routines planner",
    "codelets": "kernel cpu devices starpu",
    "runtime": "base trace platform objects planning executor io api",
    "frontends": "common report cli scalapack gravity",
    "bench": "support programs drivers",
    "tests": "support unit mpi system devices fuzz",
}

# What each group may include from outside itself, system headers too.
EXTERNAL_INCLUDES = {
    "algos": r"std(ckdint|def|int|lib)\.h|string\.h|math\.h|routine_table\.def",
    "codelets": r"algos/layout/|algos/schedule/kernel\.h|(?!.*mpi|toroid)(sys/)?\w+\.(h|cl)",
    "support": r"(sys/)?\w+\.h",
    "runtime": r"(?!frontends/|simulator/|bench/|tests/)",
    "simulator": r"(?!bench/|tests/)",
    "frontends": r"(?!algos/|codelets/|runtime/|simulator/|bench/|tests/)",
    "include": r"(?!algos/|codelets/|runtime/|frontends/)",
    "bench": r"(?!tests/)",
    "tests": r"(?!bench/)",
}


def list_includes(group: str) -> list[tuple[str, str]]:
    """Returns pairs of a file and a header that it includes."""
    return [
        (str(path.relative_to(SOURCE_ROOT)), header)
        for path in (SOURCE_ROOT / group).rglob("*.*")
        if path.suffix in (".c", ".h", ".inc", ".cc", ".cu")
        for header in re.findall(r'#include [<"](.*)[>"]', path.read_text())
    ]


@pytest.mark.parametrize("group", EXTERNAL_INCLUDES)
def test_includes_point_one_way(group: str) -> None:
    includes = list_includes(group)
    assert includes
    layers = LAYERS.get(group, "").split()
    for path, header in includes:
        if not header.startswith(f"{group}/"):
            assert re.match(EXTERNAL_INCLUDES[group], header), (path, header)
        elif layers:
            own, included = (layers.index(name.split("/")[1]) for name in (path, header))
            assert included <= own, (path, header)


def test_modules_have_no_include_cycle() -> None:
    """A module is a header together with the source file of the same name."""
    graph: TopologicalSorter[Path] = TopologicalSorter()
    for group in EXTERNAL_INCLUDES:
        for pair in list_includes(group):
            module, included = (Path(name).with_suffix("") for name in pair)
            if module != included:
                graph.add(module, included)
    assert Path("runtime/executor/call") in graph.static_order()


def test_library_exports_its_headers_and_no_more() -> None:
    headers = "".join(path.read_text() for path in (SOURCE_ROOT / "include").rglob("*.h"))
    declared = set(re.findall(r"^(?!static)\w.*?\b(toroid_\w+)\(", headers, re.MULTILINE))
    symbols = assert_success(
        run_command("nm", "-D", "--defined-only", BUILD / ".libs/libtoroid.so")
    )
    assert {line.split()[-1] for line in symbols.splitlines()} == declared


def test_installed_library_builds_the_examples() -> None:
    prefix = Path("prefix").resolve()
    assert_success(run_command("make", "-C", BUILD, "install", f"DESTDIR={prefix}"))
    root = prefix / "usr/local"
    found = {
        name: f"{root}/{directory}:{os.environ.get(name, '')}".rstrip(":")
        for name, directory in (("PKG_CONFIG_PATH", "lib/pkgconfig"), ("LD_LIBRARY_PATH", "lib"))
    }
    query = ["pkg-config", "--cflags", "--libs", "toroid"]
    flags = [
        f"-I{root}/include",
        f"-L{root}/lib",
        *assert_success(run_command(*query, environment=found)).split(),
    ]
    for example in sorted((SOURCE_ROOT / "examples").glob("*.c")):
        assert_success(run_command("cc", example, *flags))
        settings = {
            **found,
            **make_starpu_environment(),
            "STARPU_NOPENCL": "0",
            "HWLOC_COMPONENTS": "",
        }
        for ranks in (1, 3):
            assert (
                assert_success(run_command("./a.out", ranks=ranks, environment=settings))
                == "right\n" * ranks
            )
    module = [root / "include/toroid.f90", SOURCE_ROOT / "examples/product.f90"]
    strict = ["-std=f2018", "-Wall", "-Werror"]
    assert_success(run_command("mpifort", *strict, *module, *flags))
    assert assert_success(run_command("./a.out", ranks=3, environment=found)) == "right\n" * 3
    pages = {path.stem for path in (root / "share/man/man1").iterdir()}
    assert pages >= {path.name for path in (root / "bin").iterdir()} | {"toroid-multiply"}
    assert "trans\\-a" in (root / "share/man/man1/toroid-multiply.1").read_text()
    assert "toroid 0." in assert_success(
        run_command(root / "bin/toroid", "--version", environment=found)
    )
    Path("host.cc").write_text(
        "#include <toroid/starpu.h>\nint main() { return !toroid_version(); }"
    )
    assert_success(run_command("c++", "-DOMPI_SKIP_MPICXX", "host.cc", *flags))


@pytest.mark.parametrize("language, standard", [("c", "c11"), ("c++", "c++11")])
def test_public_headers_suit_older_standards(language: str, standard: str) -> None:
    starpu = "starpu-1.4" if BUILD.name == "on-1.4" else "starpu-1.3"
    flags = assert_success(run_command("pkg-config", "--cflags", "ompi-c", starpu)).replace(
        "-I", "-isystem"
    )
    options = [f"-std={standard}", "-pedantic-errors", "-Wall", "-Wextra", "-Werror"]
    options += ["-fsyntax-only", "-D_GNU_SOURCE", "-DOMPI_SKIP_MPICXX", f"-I{SOURCE_ROOT}/include"]
    Path("headers.c").write_text(
        "".join(f'#include "{path}"\n' for path in (SOURCE_ROOT / "include").rglob("*.h"))
    )
    assert_success(run_command("gcc", "-x", language, *options, *shlex.split(flags), "headers.c"))


@pytest.mark.skipif(
    not (shutil.which("nvcc") and BUILD.name == "on-1.4"), reason="needs a StarPU with CUDA"
)
def test_cuda_codelets_are_linked() -> None:
    symbols = assert_success(run_command("nm", BUILD / ".libs/libtoroid.so"))
    assert " U cublasZgemm_v2" in symbols and " t cuda_run_axpby\n" in symbols


def test_fortran_module_matches_the_header() -> None:
    """gfortran writes the module's C declarations, and a C program holds them to the real ones."""
    module = SOURCE_ROOT / "include/toroid.f90"
    theirs = assert_success(run_command("gfortran", "-fsyntax-only", "-fc-prototypes", module))
    header = (SOURCE_ROOT / "include/toroid.h").read_text()
    structures = re.findall(r"typedef struct (toroid_\w+) \{(.*?)\}", theirs, re.S)
    assert len(structures) >= 5
    source = "#include <stddef.h>\n#include <toroid.h>\n"
    for name, body in structures:
        source += f"struct f_{name} {{{body}}};\n"
        source += f'_Static_assert(sizeof(struct f_{name}) == sizeof({name}), "");\n'
        for field in re.findall(r"(\w+)(?:\[\d+\])?;", body):
            places = f"offsetof(struct f_{name}, {field}) == offsetof({name}, {field})"
            source += f'_Static_assert({places}, "");\n'
    Path("check.c").write_text(source)
    assert_success(run_command("mpicc", "-c", f"-I{SOURCE_ROOT}/include", "check.c"))
    functions = re.findall(r"(toroid_\w+) \((.*)\);", theirs)
    assert len(functions) >= 25
    for name, parameters in functions:
        own = re.search(rf"\b{name}\(([^;]*)\);", header)
        assert own and own[1].count(",") == parameters.count(","), name
