"""What the server finds in a session's results: the front, importances and standard errors."""
