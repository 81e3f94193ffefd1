"""Carries a running trial's measurements to the server, from whichever process evaluates it."""
