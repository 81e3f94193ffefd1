"""An aluminium heat sink in still air, which warms up from cold until it is steady.

Usage: sink.py FINS HEIGHT ROOT TAPER

HEIGHT and ROOT are a fin's height and its thickness at the base, in millimetres. TAPER is its
thickness at the tip as a share of that. Each iteration is one implicit time step of the heat
equation along a fin, and prints the temperature of the base.
"""

import math
import sys
from collections.abc import Iterator

WATTS = 30.0
AIR_CELSIUS = 25.0
WIDTH, LENGTH, PLATE = 0.1, 0.1, 0.003  # Of the base, in metres. The air rises along its length.
CONDUCTIVITY, DENSITY, SPECIFIC_HEAT = 200.0, 2700.0, 900.0
CELLS, ITERATIONS, SECONDS_PER_ITERATION = 400, 300, 10.0


def film_coefficient(gap: float, rise: float) -> float:
    """Natural convection between vertical plates, by Bar-Cohen and Rohsenow, in W/(m^2 K)."""
    air_conductivity, viscosity, diffusivity, expansion = 0.028, 1.8e-5, 2.6e-5, 1 / 320
    elenbaas = 9.81 * expansion * max(rise, 0.1) * gap**4 / (viscosity * diffusivity * LENGTH)
    return air_conductivity / gap / math.sqrt(576 / elenbaas**2 + 2.873 / math.sqrt(elenbaas))


def base_temperatures(fins: int, height: float, root: float, taper: float) -> Iterator[float]:
    """Lengths are in metres. Node 0 is the base, and the others run along all fins at once."""
    cell = height / CELLS
    gap = (WIDTH - fins * root * (1 + taper) / 2) / (fins - 1)
    sections = [fins * LENGTH * root * (1 - (1 - taper) * (i + 0.5) / CELLS) for i in range(CELLS)]
    volumes = [WIDTH * LENGTH * PLATE] + [section * cell for section in sections]
    inertias = [DENSITY * SPECIFIC_HEAT * volume / SECONDS_PER_ITERATION for volume in volumes]
    surfaces = [(WIDTH - fins * root) * LENGTH] + [2 * fins * LENGTH * cell] * CELLS
    links = [CONDUCTIVITY * section / cell for section in sections]  # From node i to node i + 1.
    rises = [0.0] * (CELLS + 1)
    for _ in range(ITERATIONS):
        film = film_coefficient(gap, rises[0])
        # The system is tridiagonal: eliminate from the tip to the base, and substitute back.
        diagonal = [inertia + film * area for inertia, area in zip(inertias, surfaces, strict=True)]
        heat = [inertia * rise for inertia, rise in zip(inertias, rises, strict=True)]
        for i in reversed(range(CELLS)):
            share = links[i] / (links[i] + diagonal[i + 1])
            diagonal[i] += share * diagonal[i + 1]
            heat[i] += share * heat[i + 1]
        rises[0] = (heat[0] + WATTS) / diagonal[0]
        for i in range(CELLS):
            rises[i + 1] = (heat[i + 1] + links[i] * rises[i]) / (links[i] + diagonal[i + 1])
        yield AIR_CELSIUS + rises[0]


def main() -> None:
    fins, taper = int(sys.argv[1]), float(sys.argv[4])
    height, root = float(sys.argv[2]) / 1000, float(sys.argv[3]) / 1000
    volume = LENGTH * (WIDTH * PLATE + fins * height * root * (1 + taper) / 2)
    print(f"mass {1000 * DENSITY * volume:.2f} g")
    for iteration, celsius in enumerate(base_temperatures(fins, height, root, taper), start=1):
        # Without the flush, the lines would wait in a buffer until it is too late to stop.
        print(f"iter {iteration} base {celsius:.3f} C", flush=True)


if __name__ == "__main__":
    main()
