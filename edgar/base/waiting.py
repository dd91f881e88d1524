"""How this process waits for another program's lock on the memory. A front end chooses."""

from collections.abc import Callable

#: The longest wait for one lock.
seconds: float = 600
#: Tells the person that a command waits, and why.
announce: Callable[[str], None] | None = None
