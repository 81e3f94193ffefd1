"""Finds the ground state of a spin glass that the server sees only as a black box.

Start `natgrad serve`, then run this. It prints the couplings that the search has recovered.
"""

import argparse

import natgrad as ng
import numpy as np


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=10, help="of the square grid, 3 or more")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    # Each site of a torus is coupled by +1 or -1 to the next in its row and in its column.
    sites = np.arange(arguments.side**2).reshape(arguments.side, -1)
    first = np.concatenate([sites, sites], axis=None)
    second = np.concatenate([np.roll(sites, 1, axis=0), np.roll(sites, 1, axis=1)], axis=None)
    couplings = np.random.default_rng(arguments.seed).choice([-1, 1], size=len(first))

    session = ng.connect().create_session(
        f"glass-{arguments.side}-{arguments.seed}", {"s": ng.Spins(sites.size)}, seed=arguments.seed
    )
    session.optimize(lambda trial: couplings @ (trial["s"][first] * trial["s"][second]))

    best = session.best()
    print(f"Energy {best.value:g} at evaluation {best.id}; stopped since {session.stop_message}.")
    for row in best["s"].reshape(sites.shape):
        print(" ".join("+" if spin > 0 else "-" for spin in row))

    model = session.model()
    if model is None:
        raise SystemExit("No model was learned.")
    print("\nCoupling      true  learned")
    recovered = 0
    for i, j, coupling in zip(first, second, couplings, strict=True):
        learned = model.coefficient(f"s[{i}]", f"s[{j}]")
        recovered += abs(learned - coupling) < 1e-6
        print(f"{f's[{i}] s[{j}]':<14}{coupling:+4d} {learned:+8.4f}")
    terms = len(model.terms)
    print(f"\nRecovered {recovered} of {len(couplings)} couplings in a model of {terms} terms.")
    print(f"No state of that model has an energy below {session.analyze().bound:g}.")


if __name__ == "__main__":
    main()
