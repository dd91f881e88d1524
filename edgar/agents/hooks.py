"""How each agent's hooks behave. They stand together, since a hook has no time for an adapter."""

import os
from collections.abc import Mapping


class Hooks:
    def __init__(
        self,
        brief_bytes: int | None = None,
        remember: str = r"/remember(?!\S)",
        can_block: bool = True,
        inherited_marks: tuple[str, ...] = (),
        process_variable: str = "",
        project_variable: str = "",
        instruction_variables: tuple[str, ...] = (),
        repeats_brief: bool = False,
    ) -> None:
        #: The most that it takes from a hook.
        self.brief_bytes = brief_bytes
        #: A pattern for the start of a prompt that asks to remember something.
        self.remember = remember
        #: Whether such a prompt can be kept from the model without harm.
        self.can_block = can_block
        #: Those of its shell marks that its hooks get too.
        self.inherited_marks = inherited_marks
        #: Holds the id of its process.
        self.process_variable = process_variable
        #: Holds the folder that it was started in.
        self.project_variable = project_variable
        #: These change which instruction files it reads.
        self.instruction_variables = instruction_variables
        #: Whether it adds the brief again at a resume, though the session has the same one.
        self.repeats_brief = repeats_brief


HOOKS = {
    "claude": Hooks(
        brief_bytes=9_800,
        inherited_marks=("CLAUDECODE",),
        process_variable="CLAUDE_PID",
        project_variable="CLAUDE_PROJECT_DIR",
        instruction_variables=("CLAUDE_CODE_DISABLE_CLAUDE_MDS",),
    ),
    # Its screen refuses a slash command that it does not know, and after a blocked prompt it can
    # no longer rewind.
    "codex": Hooks(
        brief_bytes=9_800,
        remember=r"/remember(?!\S)|remember:",
        can_block=False,
        repeats_brief=True,
    ),
    "pi": Hooks(inherited_marks=("PI_CODING_AGENT",)),
}


def sender_of(event: Mapping[str, object]) -> str:
    """For a hook that was not told. Codex copied Claude Code's form of event, and added to it."""
    transcript = os.path.basename(str(event.get("transcript_path")))
    return "codex" if "turn_id" in event or transcript.startswith("rollout-") else "claude"
