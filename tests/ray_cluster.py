"""Runs a shell command beside a Ray cluster on loopback, whose address is in $CLUSTER.

Each node has its own folders for kscript's cache and for temporary files, under the folder given.
When the file `kill` appears there, the last node is killed without warning.
"""

import argparse
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("command")
parser.add_argument("--node", action="append", help="CPUS,GPUS[,NAME=VALUE...] of each node")
options = parser.parse_args()

# Without this file in its home, Ray asks the clouds' metadata servers where it is running.
(options.folder / "ray_bootstrap_config.yaml").write_text("{}")
os.environ.update(
    RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # loopback only
    RAY_USAGE_STATS_ENABLED="0",
    RAY_AUTH_MODE="token",
    RAY_AUTH_TOKEN=secrets.token_hex(32),
)
outside = dict(os.environ)

from ray.cluster_utils import Cluster  # noqa: E402


def descendants(pid):
    found = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True).stdout.split()
    return [int(child) for child in found] + [d for child in found for d in descendants(child)]


def kill(node):
    pids = [info.process.pid for infos in node.all_processes.values() for info in infos]
    subprocess.run(["kill", "-KILL", *map(str, [d for p in pids for d in descendants(p)] + pids)])


signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
with tempfile.TemporaryDirectory(dir="/tmp") as short:  # a socket's path has 107 bytes at most
    os.environ["RAY_TMPDIR"] = outside["RAY_TMPDIR"] = short
    cluster, base = Cluster(), dict(os.environ)
    try:
        for number, text in enumerate(options.node):
            cpus, gpus, *settings = text.split(",")
            own = options.folder / f"node{number}"
            (own / "tmp").mkdir(parents=True)
            os.environ.update(base, HOME=str(options.folder), TMPDIR=str(own / "tmp"))
            os.environ["KSCRIPT_CACHE_DIR"] = str(own / "cache")
            os.environ.update(setting.split("=", 1) for setting in settings)
            node = cluster.add_node(num_cpus=int(cpus), num_gpus=int(gpus), include_dashboard=False)
        environment = {**outside, "CLUSTER": cluster.address}
        with subprocess.Popen(options.command, shell=True, env=environment) as command:
            while command.poll() is None:
                if node and (options.folder / "kill").exists():
                    node = kill(node)
                time.sleep(0.02)
    finally:
        cluster.shutdown()
sys.exit(command.returncode)
