"""What memory and the agents' adapters agree on about the brief."""

#: Its first words. A handover knows an old brief by them, so they must not change.
BRIEF_HEADING = "# Memory\nNotes that the user approved in edgar"
