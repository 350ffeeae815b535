"""Time Seatmate on a data set, through the library, the command line and the app.

    python benchmarks/speed.py [NAME | DIRECTORY | ZIP] [--ratings 1500]

Each stage runs in a separate process with a temporary SEATMATE_HOME, so that its peak memory is
measured alone.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from seatmate.datasets.registry import find_source
from speed_stages import STAGES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", default="starter")
    parser.add_argument("--ratings", type=int, default=1_500, help="the size of the large profile")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--home", help="a SEATMATE_HOME that keeps the build between runs")
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=list(STAGES))
    arguments = parser.parse_args()
    source = str(find_source(arguments.data).path)
    script_path = Path(__file__).with_name("speed_stages.py")
    print("| What | Measured |\n| --- | --- |")
    with tempfile.TemporaryDirectory() as temporary_directory:
        environment = os.environ | {"SEATMATE_HOME": arguments.home or temporary_directory}
        for stage in arguments.stages:
            command = [sys.executable, script_path, stage, source]
            command += [str(arguments.ratings), str(arguments.seed)]
            for line in subprocess.check_output(command, env=environment, text=True).splitlines():
                print("| {} | {} |".format(*json.loads(line)), flush=True)


if __name__ == "__main__":
    main()
