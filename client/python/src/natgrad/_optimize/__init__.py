"""The loop behind `Session.optimize`, and the executors that run the user's function."""
