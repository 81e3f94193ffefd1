"""A mean over problems and seeds, with its standard error."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Estimate:
    """The mean is NaN if runs are missing, and its standard error if there is only one seed."""

    mean: float = math.nan
    error: float = math.nan

    @staticmethod
    def of(samples: Sequence[Sequence[float]]) -> "Estimate":
        """The mean on these very problems, each of which has a sample with a figure a seed."""
        if not all(samples):
            return Estimate()
        variance = sum(np.var(each, ddof=1) / len(each) if each[1:] else np.nan for each in samples)
        mean = np.mean([np.mean(each) for each in samples])
        return Estimate(float(mean), math.sqrt(variance) / len(samples))

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.mean - other.mean, math.hypot(self.error, other.error))

    def cell(self, sign: str = "", decimals: int = 3) -> str:
        mean = "" if math.isnan(self.mean) else f"{self.mean:{sign}.{decimals}f}"
        return mean if math.isnan(self.error) else f"{mean} ± {self.error:.{decimals}f}"
