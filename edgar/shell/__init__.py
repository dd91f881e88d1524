"""The line-based front end, and the prompts that it shares with the command line."""
