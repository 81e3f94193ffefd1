import itertools
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/spin_glass/ground_state.py"


def test_the_ground_state_and_every_coupling_are_found(server):
    output = subprocess.check_output(
        [sys.executable, EXAMPLE, "--side", "4"],
        env=os.environ | {"NATGRAD_SERVER": server.address},
        text=True,
    )
    rows = re.findall(r"^s\[(\d+)\] s\[(\d+)\] +(\S+) +(\S+)$", output, re.MULTILINE)
    first, second, true, learned = np.array(rows, dtype=float).astype(int).T
    assert len(true) == 32 and (true == learned).all()

    states = np.array(list(itertools.product([-1, 1], repeat=16)))
    ground = ((states[:, first] * states[:, second]) @ true).min()
    assert output.startswith(f"Energy {ground} ")
    assert "Recovered 32 of 32 couplings in a model of 32 terms." in output
    assert float(re.search(r"energy below (\S+)\.$", output)[1]) <= ground
