"""Talks to the server: calls that outlast outages, lease renewal, and delivery of results."""
