"""Reading Roo Code's tasks, which Cline's converter turns into lines."""

from edgar.agents.cline.read import ClineReader


class RooReader(ClineReader):
    header_type = "roo"
