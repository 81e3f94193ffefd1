"""Reads the server's export of a session, into a file or into a pandas table."""
