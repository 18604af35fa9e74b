"""toroid-gravity: the reference inversion, input dialects and error messages."""

import json
import random
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.typing import NDArray
from process import BUILD, Result, SANITIZED_BUILD, assert_error_exit, assert_success, run_command

MODEL = "--depth 5 --density-contrast 0.2"
Table = NDArray[np.float64]


def run_gravity(arguments: str, ranks: int = 0, build: Path = BUILD) -> Result:
    return run_command(build / "toroid-gravity", *arguments.split(), ranks=ranks)


def assert_run_fails(arguments: str, message: str, status: int = 1, ranks: int = 0) -> None:
    assert_error_exit(run_gravity(arguments, ranks), message, status, "toroid-gravity")
    assert not list(Path().glob("out*"))


def make_depths(columns: int = 6, rows: int = 4) -> Table:
    y, x = np.mgrid[:rows, :columns].reshape(2, -1) * [[2.5], [1.5]] + [[-3], [500]]
    return np.column_stack([x, y, 5 - np.exp(-((x - 504) ** 2 + y**2) / 9)])


def compute_field(table: Table) -> Table:
    x, y, z = table.T
    squares = (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2
    sums = ((squares + z**2) ** -0.5 - (squares + 25) ** -0.5).sum(axis=1)
    return np.column_stack([x, y, 6.674 * 0.2 * 1.5 * 2.5 * sums])


def format_rows(table: Table, separator: str = " ") -> list[str]:
    return [separator.join(map(repr, row)) for row in table.tolist()]


@pytest.mark.parametrize("ranks", [1, 4])
@pytest.mark.parametrize(
    "extent, inner_iterations, misfit, error",
    [
        (16, [14, 30, 73, 83, 89, 90], 1.7881e-3, 1.7640e-3),
        (24, [14, 31, 69, 84, 89, 91], 1.7952e-3, 1.7751e-3),
        (32, [14, 31, 69, 84, 89, 91], 1.7946e-3, 1.7751e-3),
    ],
)
def test_reference_inversion(
    extent: int, inner_iterations: list[int], misfit: float, error: float, ranks: int
) -> None:
    result = run_gravity(f"invert --example {extent} --json", ranks)
    report = json.loads(assert_success(result))
    assert report["inner_iterations"] == inner_iterations and result.stderr.count("iteration ") == 6
    assert (report["misfit"], report["error"]) == pytest.approx((misfit, error), abs=6e-8)


def test_single_precision_jacobian_finds_the_same_depths() -> None:
    report = json.loads(
        assert_success(run_gravity("invert --example 24 --jacobian single --json", 3))
    )
    assert len(report["inner_iterations"]) == 6 and report["error"] == pytest.approx(
        1.7751e-3, 0.01
    )


def test_output_to_symlinks_and_pipes() -> None:
    np.savetxt("depths.txt", make_depths())
    forward = f"forward depths.txt {MODEL} -o"
    target = Path("x" * 255)
    target.touch(0o640)
    Path("link").symlink_to(target)
    assert_success(run_gravity(f"{forward} link", 2, SANITIZED_BUILD))
    assert np.loadtxt(target) == pytest.approx(compute_field(make_depths()), abs=1e-12)
    assert target.stat().st_mode & 0o777 == 0o640 and len(list(Path().iterdir())) == 3
    piped = assert_success(run_gravity(f"{forward} /dev/stdout"))
    assert np.loadtxt(piped.splitlines()) == pytest.approx(np.loadtxt(target), abs=1e-12)
    assert_run_fails(f"{forward} .", ".: exists and is not a regular file")
    target.unlink()
    assert_run_fails(f"{forward} link", "link: is a link to a file that does not exist")


@pytest.mark.parametrize(
    "ranks, build", [(0, SANITIZED_BUILD), (3, BUILD), (7, BUILD)], ids=["sanitized", "3", "7"]
)
def test_forward_then_invert_round_trip(ranks: int, build: Path) -> None:
    np.savetxt("depths.txt", make_depths())
    assert_success(run_gravity(f"forward depths.txt -o field.csv {MODEL}", ranks, build))
    assert np.loadtxt("field.csv", delimiter=",") == pytest.approx(
        compute_field(make_depths()), abs=1e-12
    )
    arguments = f"invert field.csv -o out.txt {MODEL} --alpha 1e-4 --picture out.svg"
    assert "iteration 1: misfit" in assert_success(run_gravity(arguments, ranks, build))
    assert compute_field(np.loadtxt("out.txt")) == pytest.approx(
        compute_field(make_depths()), abs=0.005
    )
    texts = {element.text for element in ElementTree.parse("out.svg").iter()}
    assert {"Field, mGal", "Depth of the interface, km", "x, km"} <= texts


@pytest.mark.parametrize(
    "outputs, trace, ranks, message",
    [
        ("-o ./in.txt", "", 0, "-o './in.txt' is the same file as the input 'in.txt'"),
        ("-o hard_link", "", 2, "-o 'hard_link' is the same file as the input"),
        ("--picture symlink.svg", "", 0, "--picture 'symlink.svg' is the same file as the input"),
        ("-o out.svg --picture here/out.svg", "", 0, "'here/out.svg' is the same file as -o"),
        (
            "-o out.txt",
            "symlink.svg",
            0,
            "TOROID_TRACE 'symlink.svg' is the same file as the input",
        ),
        ("-o out.txt", "./out.txt", 0, "TOROID_TRACE './out.txt' is the same file as -o"),
        ("--picture out.svg", "out.svg", 0, "TOROID_TRACE 'out.svg' is the same file as --picture"),
    ],
)
def test_outputs_overwrite_no_other_argument(
    outputs: str, trace: str, ranks: int, message: str
) -> None:
    np.savetxt("in.txt", make_depths())
    Path("hard_link").hardlink_to("in.txt")
    Path("symlink.svg").symlink_to("in.txt")
    Path("here").symlink_to(".")
    arguments = f"forward in.txt {MODEL} {outputs}".split()
    result = run_command(
        BUILD / "toroid-gravity", *arguments, ranks=ranks, environment={"TOROID_TRACE": trace}
    )
    assert_error_exit(result, message, program="toroid-gravity")
    assert np.array_equal(np.loadtxt("in.txt"), make_depths()) and not list(Path().glob("out*"))


def test_zero_field_gives_a_flat_interface() -> None:
    np.savetxt("zero.txt", make_depths(2, 2) * [1, 1, 0])
    assert_success(run_gravity(f"invert zero.txt -o out.txt {MODEL}", 5))
    assert np.array_equal(np.loadtxt("out.txt")[:, 2], [5] * 4)


DIALECTS: dict[str, Callable[[Table], str]] = {
    "shuffled": lambda t: "\n".join(random.Random(1).sample(format_rows(t, " \t "), len(t))),
    "excel": lambda t: "\ufeffX (km),Y (km),Depth,\r\n"
    + ",\r\n".join(format_rows(t, ","))
    + "\r\n,,,\r\n",
    "german": lambda t: "Profil 2024\nx;y;Tiefe\n"
    + "\n".join(format_rows(t, ";")).replace(".", ","),
    "german-tabs": lambda t: "\r".join(format_rows(t, "\t")).replace(".", ","),
    "comments": lambda t: "# a, b; 1 2 3\n\n"
    + " % ok\n// 1\n".join(format_rows(t, ", "))
    + "\n\x1a",
    "quoted": lambda t: "\n".join(f'"{row}"' for row in format_rows(t, '","')).replace(".", ","),
    "indexed": lambda t: ",x,y,depth,note\n"
    + "\n".join(f"7,{row},ok" for row in format_rows(t, ",")),
    "titled": lambda t: "Table of x y depth\nx (km) y (km) z (km)\n" + "\n".join(format_rows(t)),
    "sheet": lambda t: "x\ty\tdepth\tdepth error\n"
    + "\n".join(f"{row}\t0,5" for row in format_rows(t, "\t")).replace(".", ","),
    "commented": lambda t: "Survey 12 2024\n# depth y x\n# y and x\n"
    + "\n".join(format_rows(t[:, ::-1], "\t\t")),
    "reordered": lambda t: "z y x\n" + "\n".join(format_rows(t[:, ::-1])),
    "typeset": lambda t: "\n".join(format_rows(t, "D+00\xa0")).replace("-", "\u2212"),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_table_dialects(dialect: str) -> None:
    Path("in.txt").write_bytes(DIALECTS[dialect](make_depths()).encode())
    assert_success(run_gravity(f"forward in.txt -o out.txt {MODEL}"))
    assert np.loadtxt("out.txt") == pytest.approx(compute_field(make_depths()), abs=1e-12)


def write_table(header: str, table: Table) -> None:
    separator = "," if "," in header else " "
    Path("in.txt").write_text("\n".join([header, *format_rows(table, separator)]))


@pytest.mark.parametrize(
    "header, option, scales, unit",
    [
        ("", "--units m", (1000, 1000, 1), "m"),
        ("x (m),y (m),depth", "--units m", (1000, 1000, 1), "m"),
        ("Easting,Northing,Depth_km", "--units m", (1000, 1000, 1), "m"),
        ("UTM Easting [m],UTM Northing [m],z [m]", "", (1000, 1000, 1000), "m"),
        ("# columns: x_m y_m depth_m", "", (1000, 1000, 1000), "m"),
        ("Rechtswert (m) Hochwert (m) Tiefe (km)", "", (1000, 1000, 1), "m"),
        ("x,y,depth\nmeters,meters,km", "", (1000, 1000, 1), "m"),
        ("x \uff08m\uff09,y \uff08m\uff09,depth", "", (1000, 1000, 1), "m"),
        ("x (UTM),y (UTM),depth (below datum)", "", (1, 1, 1), "km"),
        ("x_ft y_ft depth", "", (1 / 0.3048e-3, 1 / 0.3048e-3, 1), "ft"),
        ("# projected from lon lat\nx [km] y [km] z", "--units km", (1, 1, 1), "km"),
    ],
)
def test_units_are_converted(header: str, option: str, scales: tuple[float], unit: str) -> None:
    write_table(header, make_depths() * scales)
    assert_success(run_gravity(f"forward in.txt -o out.txt {MODEL} {option}"))
    expected = compute_field(make_depths()) * [scales[0], scales[0], 1]
    assert np.loadtxt("out.txt") == pytest.approx(expected, rel=1e-9, abs=1e-9)
    assert Path("out.txt").read_text().startswith(f"# x_{unit} y_{unit} field_mGal\n")


def test_inversion_in_metres_and_microgal_matches_km_and_mgal() -> None:
    field = compute_field(make_depths())
    write_table("", field)
    assert_success(run_gravity(f"invert in.txt -o km.txt {MODEL} --tolerance 0.05"))
    utm = field * 1000 + [0, 6.2e6, 0]
    geographic = utm[:, :2] / 1e5
    write_table(
        "lon,lat,Northing (m),Easting (m),Bouguer (µGal)",
        np.column_stack([geographic, utm[:, [1, 0, 2]]]),
    )
    assert_success(
        run_gravity(f"invert in.txt -o m.txt {MODEL} --tolerance 0.05 --picture m.svg", 2)
    )
    expected = np.column_stack([utm[:, :2], np.loadtxt("km.txt")[:, 2]])
    assert np.ptp(expected[:, 2]) > 0.1 and np.loadtxt("m.txt") == pytest.approx(expected, abs=1e-9)
    texts = {element.text for element in ElementTree.parse("m.svg").iter()}
    assert {"x, m", "y, m", "6200750"} <= texts


@pytest.mark.parametrize(
    "header, option, scales, message",
    [
        (
            "",
            "",
            (1000, 1000, 1),
            "2500 km is too coarse for --depth 5 km: x and y are probably in",
        ),
        ("x_km y_km z", "", (100, 100, 1), "pass --units m, or name the columns x_m and y_m"),
        ("", "--units m", (1, 1, 1), "2.5 m is too fine for --depth 5 km: x and y are probably in"),
        ("", "--depth 5000", (1, 1, 1), "too fine for --depth 5000 km: the unit is probably wrong"),
        ("", "--depth 5000", (1000, 1000, 1000), "x reaches 507500 km, so x and y are probably"),
        ("", "", (0.02, 0.01, 1), "x and y are probably in degrees"),
        (
            "lat,lon,depth",
            "--units km",
            (1, 1, 1),
            ":1: the header gives the coordinates in degrees",
        ),
        ("# x_deg y_deg z", "", (1, 1, 1), ":1: the header gives the coordinates in degrees"),
        ("x_m y_m z", "--units km", (1, 1, 1), "gives x and y in m, but --units is km"),
        ("x_m y_km z", "", (1000, 1, 1), "gives x in m and y in km"),
        ("x y field_mGal", "", (1, 1, 1), "the values in mGal, but forward reads depths"),
        ("", "--units m", (1000, 1000, 1000), "to 4982.19 km, but --depth is 5 km"),
    ],
)
def test_error_names_the_wrong_unit(
    header: str, option: str, scales: tuple[float], message: str
) -> None:
    write_table(header, make_depths() * scales)
    assert_run_fails(f"forward in.txt -o out.txt {MODEL} {option}", message)


@pytest.mark.parametrize(
    "header, message",
    [
        ("lon lat Bouguer anomaly", "in degrees"),
        ("lon lat free air anomaly", "in degrees"),
        ("x (m) y (m) Bouguer anomaly (mGal)", "gives x and y in m, but --units is km"),
        ("x y gravity anomaly (km)", "the values in km"),
        ("x,y,gravity (10^-6 m/s2)", "the values in an unsupported unit"),
        ("x y gravity (10^-6 m/s2)", "the values in an unsupported unit"),
        ("x y gravity (nm/s2)", "the values in an unsupported unit"),
        ("x (mi),y (mi),gravity", "the coordinates in an unsupported unit"),
    ],
)
def test_header_units_are_never_ignored(header: str, message: str) -> None:
    write_table(header, make_depths())
    assert_run_fails(f"invert in.txt -o out.txt {MODEL} --units km", message)


def test_explicit_km_disables_the_degree_check() -> None:
    write_table("", make_depths() * [0.04, 0.03, 1])
    assert_run_fails(f"forward in.txt -o out.txt {MODEL}", "or pass --units km")
    assert_success(run_gravity(f"forward in.txt -o out.txt {MODEL} --units km"))
    assert np.loadtxt("out.txt")[:, :2] == pytest.approx(make_depths()[:, :2] * [0.04, 0.03])


@pytest.mark.parametrize(
    "text, message",
    [
        ("x,y,depth\nunknown,0,5\n1,0,5\n", "in.txt:2: x is 'unknown', not a finite number"),
        ("500.000;6.200.000;4.800,5", "y is '6.200.000', not a finite number; remove thousands"),
        ("N/A 0 5\n1 0 5\n", "in.txt:1: x is 'N/A', not a finite number"),
    ],
)
def test_first_row_is_not_skipped_as_a_title(text: str, message: str) -> None:
    Path("in.txt").write_text(text)
    assert_run_fails(f"forward in.txt -o out.txt {MODEL}", message)


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("inverse in.txt", "'inverse' is not a command"),
        ("invert in.txt -o out.txt --depth 5", "invert needs --density-contrast X"),
        ("invert in.txt --units deg", "--units 'deg' is not valid; it must be m or km; project"),
        ("invert in.txt --example 4", "--example 4 takes no input file, but 'in.txt' is given"),
        ("invert --json -xy", "-x is not an option"),
    ],
)
def test_usage_error_names_the_argument(arguments: str, message: str) -> None:
    assert_run_fails(arguments, message, status=2)


def test_grid_fit_accepts_rounded_coordinates() -> None:
    np.savetxt("in.txt", make_depths(100, 2) / [4.5, 1, 1], fmt="%.2f")
    assert_success(run_gravity(f"forward in.txt -o out.txt {MODEL}"))
    assert np.diff(np.loadtxt("out.txt")[:100, 0]) == pytest.approx(1 / 3, abs=1e-4)


def test_grid_fit_accepts_jittered_coordinates() -> None:
    np.savetxt("in.txt", make_depths() + np.random.default_rng(1).uniform(-0.01, 0.01, (24, 3)))
    assert_success(run_gravity(f"forward in.txt -o out.txt {MODEL}"))
    assert np.loadtxt("out.txt") == pytest.approx(compute_field(make_depths()), abs=0.01)


@pytest.mark.parametrize(
    "text, message",
    [
        ("x\ty\tdepth\tsigma\n0\t0\t\t0.5", "in.txt:2: the value is ''"),
        ("x\ty\tMoho depth\tsigma\n0\t0\t4\t0.5", "in.txt:2: has 4 fields and not 3"),
        ("x,y,z,depth_error\n0,0,4,0.5", "in.txt:2: has 4 fields and not 3"),
        ("x y depth sigma\n0 0 4 0.5\n1 0 0.5", "in.txt:3: has 3 fields and not 4"),
    ],
)
def test_extra_column_is_not_read_as_the_value(text: str, message: str) -> None:
    Path("in.txt").write_text(text)
    assert_run_fails(f"forward in.txt -o out.txt {MODEL}", message)


@pytest.mark.parametrize(
    "line, text, message",
    [
        (9, "", "in.txt:8: the point (503, -0.5), which comes after this one, is missing"),
        (1, "", "in.txt:2: the point (500, -3), which comes before this one, is missing"),
        (9, "500 -3 4", "in.txt:9: the point (500, -3) is repeated from line 1"),
        (9, "503.2 -0.5 4", "in.txt:9: the grid is irregular: x = 503.2"),
        (1, "5000 -3 4", "in.txt:1: the grid is irregular: x = 5000"),
        (1, "500 -3 NaN", "in.txt:1: the value is 'NaN'"),
        (9, "503 -0.5", "in.txt:9: has 2 fields"),
        (9, "503 -0.5 4,5", "in.txt:9: has a comma in a number, but line 1 has a decimal point"),
        (9, "503 -0.5 -4", "in.txt:9: the depth is -4"),
        (9, "503\0", "in.txt:9: contains a NUL byte"),
    ],
)
def test_error_names_the_invalid_line(line: int, text: str, message: str) -> None:
    rows = format_rows(make_depths())
    rows[line - 1] = text
    Path("in.txt").write_text("\n".join(rows))
    assert_run_fails(f"forward in.txt -o out.txt {MODEL}", message, ranks=2 * (line == 1))


def test_failed_runs_report_the_cause() -> None:
    np.savetxt("strong.txt", compute_field(make_depths()) * [1, 1, 500])
    Path("line.txt").write_text("0 0 1\n1 0 1\n")
    Path("ambiguous.txt").write_text("0;0;1,234\n")
    assert_run_fails(
        f"invert strong.txt -o out.txt {MODEL}", "the depth reached zero at (", ranks=2
    )
    unconverged = run_gravity("invert --example 8 -o out.txt --max-iterations 1")
    assert unconverged.returncode == 1 and "did not converge: the misfit is" in unconverged.stderr
    assert len(unconverged.stderr.splitlines()) == 1 and not list(Path().glob("out*"))
    assert_run_fails("invert --example 2000 -o out.txt", "needs 1.19e+05 GiB", ranks=2)
    assert_run_fails(f"invert line.txt -o out.txt {MODEL}", "two or more values of y")
    assert_run_fails(
        f"invert ambiguous.txt -o out.txt {MODEL}", "ambiguous.txt:1: a comma in a number may mark"
    )
    assert_run_fails(f"invert absent.txt -o out.txt {MODEL}", "absent.txt: No such file")
    assert_run_fails(
        "invert --example 8 -o absent/out.txt", "absent/out.txt: cannot create: No such file"
    )
    assert_run_fails(
        "invert strong.txt -o out.txt", "invert needs --depth KM and --density-contrast X", 2
    )
    assert_run_fails(
        "invert --example 8 --tolerance -1", "--tolerance '-1' is not valid", 2, ranks=3
    )
