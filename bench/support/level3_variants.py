"""The variants of the Level-3 routines, as options of bench/compare."""
import itertools

# For each routine: its variant options, and the precisions in which it differs from the others.
LEVEL3_ROUTINES = {
    "syrk": ({"uplo": "LU", "trans": "NT"}, "sdcz"),
    "herk": ({"uplo": "LU", "trans": "NC"}, "cz"),
    "syr2k": ({"uplo": "LU", "trans": "NT"}, "sdcz"),
    "her2k": ({"uplo": "LU", "trans": "NC"}, "cz"),
    "symm": ({"side": "LR", "uplo": "LU"}, "sdcz"),
    "hemm": ({"side": "LR", "uplo": "LU"}, "cz"),
    "trmm": ({"side": "LR", "uplo": "LU", "trans": "NTC", "diag": "NU"}, "sdcz"),
    "trsm": ({"side": "LR", "uplo": "LU", "trans": "NTC", "diag": "NU"}, "sdcz"),
    "tradd": ({"uplo": "LU", "trans": "NTC"}, "sdcz"),
}


def get_precisions(routine: str) -> str:
    return LEVEL3_ROUTINES[routine][1]


def list_variants(routine: str, precision: str) -> list[dict[str, str]]:
    """Omits --trans C in the real precisions, in which it equals T."""
    options = LEVEL3_ROUTINES[routine][0]
    variants = [dict(zip(options, values)) for values in itertools.product(*options.values())]
    return [x for x in variants if precision in "cz" or x.get("trans") != "C"]


def format_variant(variant: dict[str, str]) -> str:
    return " ".join(f"--{option} {value}" for option, value in variant.items())
