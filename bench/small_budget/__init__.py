"""The parts of the benchmark small_budgets.py: problems, harness, solvers and report."""
