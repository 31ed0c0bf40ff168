"""How often a learned transformation is exactly right, and what it costs.

python -m benchmarks.transform [CASE ...] [--pairs 50 200 2000] [--recipe tree-lstm] [--generator FILE.py]

A case is a function of transform_cases.py, or of the generator. It is learned from models of 2 to 30 elements, then
tried on 200 fresh ones of 20 to 30 elements and on 50 of 60.
"""

import argparse
import runpy

from benchmarks.measuring import timing
from benchmarks.transform_cases import DEVELOPMENT, UNSEEN, Case, pairs
from umlatlas.transform import learn


def measure(case: Case, count: int, recipe: str) -> str:
    examples = pairs(case, count, 2, 30, seed=101)
    with timing() as cost:
        learned = learn(examples, recipe=recipe)
    cells = [f"{cost.seconds:.0f} ({cost.cpu:.0f})"]
    for trials in (pairs(case, 200, 20, 30, seed=102), pairs(case, 50, 60, 60, seed=103)):
        with timing() as cost:
            results = [learned.apply(pair["input"]) for pair in trials]
        wall, cpu = (1000 * each / len(trials) for each in (cost.seconds, cost.cpu))
        wrong = [result for result, pair in zip(results, trials, strict=True) if result.output != pair["output"]]
        silent = sum(not result.warnings for result in wrong)
        cells += [f"{1 - len(wrong) / len(trials):.3f}", f"{silent} of {len(wrong)}", f"{wall:.0f} ({cpu:.0f})"]
    return " | ".join([case.__name__, str(count), *cells])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE")
    parser.add_argument("--pairs", nargs="+", type=int, default=[50, 100, 200, 500, 2000])
    parser.add_argument("--recipe", default="pointer")
    parser.add_argument("--generator")
    asked = parser.parse_args()
    own = {case.__name__: case for case in (*DEVELOPMENT, *UNSEEN)}
    known = own | (runpy.run_path(asked.generator) if asked.generator else {})
    tried = "exact | wrong with no warning | ms a model (CPU)"
    print(f"case | pairs | seconds to learn (CPU) | {tried} | at twice the size: {tried}")
    for name in asked.cases or own:
        for count in asked.pairs:
            print(measure(known[name], count, asked.recipe), flush=True)


if __name__ == "__main__":
    main()
