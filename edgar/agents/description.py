"""What edgar knows of an agent without loading its adapter."""

from collections.abc import Mapping
from typing import NamedTuple

from edgar.agents.place import Place


class ShellMarks(NamedTuple):
    """The marks by which the shell that an agent gives its model is known."""

    #: These count where there is no terminal: a person may have one inside the agent.
    variables: tuple[str, ...] = ()
    #: These are set for a model's commands only, so they count in a terminal too.
    tool_call_variables: tuple[str, ...] = ()
    #: Holds the id of the session.
    session_variable: str = ""
    #: These count in a terminal too, but only with this value.
    tool_call_values: Mapping[str, str] = {}
    #: For an agent that sets no variable of its own: the name of its process.
    process: str = ""


class Description(NamedTuple):
    name: str
    title: str
    #: The command that starts it, if there is one.
    program: str = ""
    shell: ShellMarks = ShellMarks()
    #: The variables that move its folders, each with its usual value inside the home folder.
    #: A folder under `[roots]` in the config is taken as a value of the first.
    folder_variables: Mapping[str, str] = {}
    #: Where it has been used, one of these exists (see `Place.has`). Elsewhere its adapter is
    #: not loaded. With none, it always is.
    traces: tuple[str, ...] = ()
    #: The folder or file inside each project in which it keeps sessions, if it does.
    project_folder: str = ""

    def may_be_in(self, place: Place) -> bool:
        is_moved = any(map(place.variables.get, self.folder_variables))
        return is_moved or not self.traces or any(map(place.has, self.traces))
