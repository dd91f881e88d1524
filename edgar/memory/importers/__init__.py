"""Reading other programs' memory. Nothing here writes, to a source or to edgar's own memory."""
