"""One adapter for each agent. Nothing outside this package knows an agent by name."""
