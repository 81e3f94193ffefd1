"""`natgrad.minimize`, and the forms in which it accepts a problem, including SciPy's."""

from natgrad._minimize.search import minimize

__all__ = ["minimize"]
