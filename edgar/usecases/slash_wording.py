"""The remedies that the browser and the shell word alike, because both have slash commands."""

from edgar.base.errors import Remedy, Wording

SLASH_WORDING: Wording = {
    Remedy.CHOOSE_FOLDER: "Continue in a folder that exists, with `/resume --cwd DIR`.",
    Remedy.CHOOSE_FILE_NAME: "Give another file name.",
    Remedy.REPLACE_FILE: "Name another file, or replace it: `/save --force`, `/export --force`.",
    Remedy.SKIP_DAMAGED: "Get another copy, or take the rest with `/adopt FILE --skip-damaged`.",
    Remedy.WRITABLE_FOLDER: (
        "Choose a folder that can be written to (for edgar's own: set EDGAR_HOME and start again)."
    ),
}
