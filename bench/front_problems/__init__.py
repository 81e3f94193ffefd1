"""Design problems with several objectives, and what fronts.py needs to compare solvers on them."""
