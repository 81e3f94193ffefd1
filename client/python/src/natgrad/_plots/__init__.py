"""The parts of `natgrad.plots`: reading a session's history, and drawing it."""
