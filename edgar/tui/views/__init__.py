"""The browser's views. Each has a `do_…` method for each of its actions."""
