import itertools
import re

import numpy as np


def test_the_ground_state_and_every_coupling_are_found(example):
    output = example("spin_glass/ground_state.py", "--side", 4).stdout
    rows = re.findall(r"^s\[(\d+)\] s\[(\d+)\] +(\S+) +(\S+)$", output, re.MULTILINE)
    first, second, true, learned = np.array(rows, dtype=float).astype(int).T
    assert len(true) == 32 and (true == learned).all()

    states = np.array(list(itertools.product([-1, 1], repeat=16)))
    ground = ((states[:, first] * states[:, second]) @ true).min()
    assert output.startswith(f"Energy {ground} ")
    assert "Recovered 32 of 32 couplings in a model of 32 terms." in output
    assert float(re.search(r"energy below (\S+)\.$", output)[1]) <= ground
