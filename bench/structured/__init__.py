"""The parts of rules.py, conditional.py and corners.py, whose problems are more than a box."""
