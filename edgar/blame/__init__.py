"""Which session wrote a line of code, by the content of its edits."""
