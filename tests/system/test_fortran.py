"""The Fortran module, from a Fortran program."""

from process import BUILD, SOURCE_ROOT, assert_success, run_command


def test_level3_routines_match_matmul() -> None:
    sources = [SOURCE_ROOT / "include/toroid.f90", SOURCE_ROOT / "tests/mpi/fortran/level3.F90"]
    library = [f"-L{BUILD}/.libs", f"-Wl,-rpath,{BUILD}/.libs", "-ltoroid"]
    assert_success(run_command("mpifort", "-std=f2018", "-Wall", "-Werror", *sources, *library))
    assert assert_success(run_command("./a.out", ranks=4)) == "passed\n" * 4
