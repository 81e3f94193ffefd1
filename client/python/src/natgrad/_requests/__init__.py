"""Turns the arguments of calls into the messages that the server takes."""
