"""The bandwidth report against Inductor's own, and how much of Inductor's output can be run."""

import re

from inputs import Inputs, row
from sweeping import warm_runs

REPORTED = "convnext_tiny"


def bandwidth(inputs: Inputs) -> None:
    folder = inputs.given or inputs.samples / REPORTED
    print(f"{folder}, the bandwidth report")
    theirs, ours = inputs.caches(), inputs.caches()
    for _ in ("to fill its caches", "timed"):
        peers = [theirs.python(module, "-k") for module in inputs.modules(folder)]
    seconds = sum(peer.seconds for peer in peers)
    printed = sum(len(re.findall(r"GB/s", peer.stdout)) for peer in peers)
    row("-k on each module, warm", seconds, (printed, printed))
    cold = ours.kscript("bandwidth", folder)
    row("kscript, empty caches", cold.seconds, cold.counts())
    warm, _ = warm_runs(lambda: ours.kscript("bandwidth", folder))
    row("kscript, warm", warm.seconds, warm.counts(), seconds)
    kernels = [kernel for kernel in warm.report["kernels"] if kernel.get("floor")]
    shares = [k["floor"]["time_us"] / k["results"][0]["time_us"] for k in kernels]
    beaten = sum(share > 1.05 for share in shares)
    most = max(shares) - 1
    print(f"  {beaten} of {len(shares)} floors are beaten by over 5%, by {most:.0%} at most")


def coverage(inputs: Inputs) -> None:
    folders = [inputs.given] if inputs.given else sorted(inputs.samples.glob("*/"))
    print(f"every candidate of {', '.join(folder.name for folder in folders)}")
    run = inputs.caches().kscript("sweep_configs", *folders)
    row("kscript, empty caches", run.seconds, run.counts())
    kernels = run.report["kernels"]
    failed = sum(result["status"] != "ok" for result in run.results())
    weak = sum(kernel.get("check") == "weak" for kernel in kernels)
    untimed = len(kernels) - run.counts()[0]
    print(f"  {untimed} kernels not timed, {failed} configs failed, {weak} weak checks")
    ratios = [
        kernel["bytes"] / round(kernel["meta"]["kernel_num_gb"] * 1e9)
        for kernel in kernels
        if kernel.get("bytes") and kernel["meta"].get("kernel_num_gb")
    ]
    near = sum(abs(ratio - 1) <= 0.01 for ratio in ratios)
    print(f"  of {len(ratios)} with a kernel_num_gb: {ratios.count(1)} the same, {near} within 1%")
    bounds = sum(bool(kernel.get("bytes_upper_bound")) for kernel in kernels)
    print(f"  the bytes of {bounds} are an upper bound")
