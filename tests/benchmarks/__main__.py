"""Run a suite of benchmarks: python -m tests.benchmarks speed|accuracy|cuda|stress."""

import argparse
import dataclasses
import importlib
import json
import os
import tempfile
from pathlib import Path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=["speed", "accuracy", "cuda", "stress"])
    parser.add_argument("--only", nargs="+", metavar="AREA", help="such as engine or scene")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the rows here")
    options = parser.parse_args()
    data = os.environ.get("FUSIONSIGHT_DATA")
    if not data and options.suite != "cuda":
        parser.error("set FUSIONSIGHT_DATA to the folder of real data")
    modules = sorted(Path(__file__).parent.glob(f"{options.suite}_*.py"))
    areas = [module.stem.removeprefix(f"{options.suite}_") for module in modules]
    if unknown := set(options.only or ()) - set(areas):
        parser.error(f"no area {', '.join(unknown)}; choose from {', '.join(areas)}")

    print("| What | Result | Target | Met | Detail |\n|---|---|---|---|---|")
    results = []
    for area in options.only or areas:
        for row in measure(f"{options.suite}_{area}", data and Path(data).resolve()):
            print(table_line(row), flush=True)
            results.append({"area": area, **dataclasses.asdict(row), "met": row.met})
    if options.json:
        options.json.write_text(json.dumps(results, indent=1, default=float), encoding="utf-8")


def measure(module, data):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FUSIONSIGHT_HOME"] = str(Path(scratch, "home"))
        yield from importlib.import_module(f"{__package__}.{module}").measure(data, Path(scratch))


def table_line(row):
    bounds = [("≥", row.at_least), ("≤", row.at_most)]
    target = ", ".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)
    met = {None: "", True: "yes", False: "**no**"}[row.met]
    value = f"{row.value:.0f}" if abs(row.value) >= 1000 else f"{row.value:.3g}"
    return f"| {row.what} | {value} {row.unit} | {target} | {met} | {row.detail} |"


if __name__ == "__main__":
    main()
