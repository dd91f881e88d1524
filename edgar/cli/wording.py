"""Remedies in the words of the command line."""

from edgar.base.errors import Remedy, Wording

WORDING: Wording = {
    Remedy.CHOOSE_LISTED_SESSION: "`edgar list` shows the ids.",
    Remedy.CHOOSE_AGENT: "Choose another agent with --in.",
    Remedy.CHOOSE_FOLDER: "Continue in a folder that exists, with --cwd DIR.",
    Remedy.CHOOSE_FILE_NAME: "Choose another with -o.",
    Remedy.REPLACE_FILE: "Pass --force to replace it, or name another.",
    Remedy.SKIP_DAMAGED: "Get another copy, or pass --skip-damaged to take the rest.",
    Remedy.WRITABLE_FOLDER: "Choose a folder that can be written to (for edgar's own: --home).",
}
