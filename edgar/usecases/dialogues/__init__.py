"""Exchanges with a person, written once for the browser, the shell and the command line."""
