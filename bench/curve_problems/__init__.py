"""Problems whose evaluations show curves, and what early_stopping.py needs to compare solvers."""
