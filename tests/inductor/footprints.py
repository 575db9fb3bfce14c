"""Holds the count of touched elements against visiting every index, on random kernels."""

import itertools
import random
import sys

sys.path.insert(0, "scripts")

from bridge.analysis import footprint, symbols  # noqa: E402
from bridge.analysis.dataflow import Flow  # noqa: E402


def random_kernel(rng):
    a, b, c, r = (rng.choice([1, 2, 3, 4, 6, 7]) for _ in range(4))
    names = {
        "x0": f"xindex % {a}",
        "x1": f"(xindex // {a}) % {b}",
        "x2": f"xindex // {a * b}",
        "x3": "xindex",
        "x4": f"xindex % {rng.choice([b, c, 5])}",
        "r0_5": "r0_index",
    }

    def atom():
        one, other, n = *rng.sample(sorted(names), 2), rng.randint(1, 5)
        rare = [f"(({one} + {n}*{other}) % 7)", f"({one} // {n})", f"(50 + (-1)*({one} % 50))"]
        return rng.choice([one, one, one, *rare])

    def access():
        terms = [f"{rng.choice([1, 1, 2, 3, 8, 30])}*{atom()}" for _ in range(rng.randint(1, 3))]
        tests = [f"({atom()} {rng.choice(['<', '>=', '!='])} {rng.randint(0, 4)})" for _ in "ab"]
        mask = " & ".join(["(xindex < xnumel)", *tests[: rng.choice([0, 0, 1, 2])]])
        return " + ".join([str(rng.randint(0, 9)), *terms]), mask

    return a * b * c, r, names, [access() for _ in range(rng.randint(1, 3))]


def visited(xnumel, rnumel, names, accesses):
    places = set()
    for x, r in itertools.product(range(xnumel), range(rnumel)):
        scope = {"xindex": x, "r0_index": r, "xnumel": xnumel}
        scope |= {name: eval(text, scope) for name, text in names.items()}
        places |= {eval(index, scope) for index, mask in accesses if eval(mask, scope)}
    return len(places)


def counted(xnumel, rnumel, names, accesses):
    lines = ["xindex = 0", "r0_index = 0", *(f"{name} = {text}" for name, text in names.items())]
    lines += [f"tl.load(p + ({index}), {mask})" for index, mask in accesses]
    source = "def k(p):\n    " + "\n    ".join(lines)
    flow = Flow(
        source, "k", {"p": symbols.pointer("p"), "xnumel": xnumel, "r0_numel": rnumel}, True
    )
    return footprint.read_and_written(flow.accesses, 10**6)[0], source


exact = 0
for seed in range(600):
    kernel = random_kernel(random.Random(seed))
    (count, source), truth = counted(*kernel), visited(*kernel)
    assert count.elements == truth if count.is_exact else count.elements >= truth, (seed, source)
    exact += count.is_exact
print(exact)
