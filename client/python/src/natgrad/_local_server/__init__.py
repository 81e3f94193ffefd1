"""Servers on this machine: finding the program, running it, its data folder and its owner."""
