"""A lithium-ion cell as an equivalent circuit: a resistor and two RC pairs behind its charge.

Usage: cell.py PULSES.csv r0 r1 t1 r2 t2 v0 slope curve

It applies the current of each row of the table until the next row, and writes the cell's voltage at
each row to out.csv.
"""

import csv
import math
import sys
from collections.abc import Iterator
from pathlib import Path

CAPACITY_AMPERE_SECONDS = 2.5 * 3600


def voltages(load: list[tuple[float, float]], parameters: list[float]) -> Iterator[float]:
    """`load` has a time in seconds and a discharge current in amperes for each voltage."""
    r0, r1, t1, r2, t2, v0, slope, curve = parameters
    fast = slow = drawn = last_time = last_current = 0.0
    for time, current in load:
        step = time - last_time
        fast += (r1 * last_current - fast) * -math.expm1(-step / t1)
        slow += (r2 * last_current - slow) * -math.expm1(-step / t2)
        drawn += last_current * step / CAPACITY_AMPERE_SECONDS
        yield v0 - slope * drawn + curve * drawn**2 - r0 * current - fast - slow
        last_time, last_current = time, current


def main() -> None:
    rows = csv.DictReader(Path(sys.argv[1]).read_text().splitlines())
    load = [(float(row["time"]), float(row["current"])) for row in rows]
    lines = [f"{voltage:.4f}\n" for voltage in voltages(load, [float(x) for x in sys.argv[2:]])]
    Path("out.csv").write_text("voltage\n" + "".join(lines))


if __name__ == "__main__":
    main()
