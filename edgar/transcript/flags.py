"""What kind of message an entry is. They are plain numbers, as an enum would slow indexing."""

PROMPT = 1  # It opens a turn.
TYPED = 1 << 1
REPLY = 1 << 2
CALL = 1 << 3
RESULT = 1 << 4
COMMAND = 1 << 5
SUMMARY = 1 << 6
SAID = 1 << 7  # It has a part in the conversation: see `Block.said`.
ASIDE = 1 << 8  # It has only context or thinking.
DEMOTED = 1 << 9  # Its record alone looks like conversation, but it is context.
PERSON_ONLY = 1 << 10  # See `Message.person_only`.
SILENT = 1 << 11  # It is no message, but a link in a tree or one of the three below.
UNDO = 1 << 12  # `Entry.part` holds how many turns.
RESET = 1 << 13
FINISH = 1 << 14
ONLY_TYPED = 1 << 15  # All that is said in it was typed by a person.
CUT_SHORT = 1 << 16  # The turn was stopped after it, by the person or by an error.
HIT_LIMIT = 1 << 17  # The turn was stopped after it, by a limit on tokens or on use.
