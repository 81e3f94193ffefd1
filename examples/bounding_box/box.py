"""The tightest box around points, along given axes."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Box:
    axes: Array  # The rows of a rotation.
    lower: Array
    upper: Array

    @classmethod
    def around(cls, points: Array, axes: Array) -> "Box":
        heights = axes @ points.T
        return cls(axes, heights.min(axis=1), heights.max(axis=1))

    @property
    def sides(self) -> Array:
        return self.upper - self.lower

    @property
    def volume(self) -> float:
        return float(self.sides.prod())

    @property
    def center(self) -> Array:
        return (self.lower + self.upper) / 2 @ self.axes

    @property
    def corners(self) -> Array:
        """Two corners share an edge if their indices differ in one bit."""
        ends = zip(self.lower, self.upper, strict=True)
        return np.asarray(np.array(list(itertools.product(*ends))) @ self.axes)


def principal_axes(points: Array) -> Array:
    axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2]
    return np.asarray(axes * np.sign(np.linalg.det(axes)))
