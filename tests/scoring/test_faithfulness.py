"""The counterfactual benchmark of explanations, on a few users of the starter data."""

import re
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "list_quality.py"


def test_main_cause_is_usually_cited_and_credited(starter):
    command = [sys.executable, SCRIPT, "--users", "8", "--no-facts"]
    output = subprocess.check_output(command, text=True)
    cited, credited = map(int, re.search(r"cited: (\d+)%; credited: (\d+)%", output).groups())
    assert cited >= 80
    assert credited >= 75
