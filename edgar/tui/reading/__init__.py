"""The transcript: from messages to items, to lines, to the few that are on screen."""
