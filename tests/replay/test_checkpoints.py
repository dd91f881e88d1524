"""A turn's checkpoint wins over replay."""

from pathlib import Path

from tests.blame.repository import BASE, commit, git, save, write
from tests.checkpoints.shop import Live, files_in
from tests.replay.forks import Fork, claim_write


def formatted():
    """Its first turn runs a command that changes, makes and deletes files."""
    save("old.txt", "old\n")
    commit()
    session = write(Live().prompt("One"), "cart.py", "one=1\n").tool({"command": "make"}, "")
    save("cart.py", "one = 1\n")
    Path("logo.png").write_bytes(b"\x89PNG\0\xff")
    Path("old.txt").unlink()
    return session.reply("Done.")


def test_what_a_command_did_is_exact(home, cli):
    session = formatted()
    assert Fork(session).reasons["cart.py"]
    session.stop()
    then, base = files_in("."), git("rev-parse", "HEAD")
    write(session.prompt("Two"), "cart.py", "two\n").reply("Done.").stop()
    commit()
    made = cli.json("fork", f"{session.id}@1", "--worktree", home / "tree")
    assert files_in(home / "tree") == then and made["commit"] == base
    states = {file["path"]: file["state"] for file in made["files"]}
    assert states == dict.fromkeys(["cart.py", "logo.png", "old.txt"], "exact")
    assert git("-C", home / "tree", "diff", "--cached") == ""


def test_an_ignored_file_comes_from_replay(home):
    save(".gitignore", ".env\n")
    Path("out").symlink_to(home)
    session = write(Live().prompt("One"), ".env", "PORT=1\n")
    claim_write(claim_write(session, "out/escaped"), ":(icase)odd")
    fork = Fork(session.tool({"command": "make"}, "").reply("Done.").stop())
    assert fork[".env"] == "PORT=1\n" and "a shell command" in fork.reasons[".env"]
    assert fork.reasons[".gitignore"] == "" and not (home / "escaped").exists()


def test_what_the_checkpoint_lacks_or_took_late_is_uncertain():
    git("init", "-q", "vendor")
    session = Live().prompt("One").reply("Done.")
    save("cart.py", BASE + "typed just after\n")
    reasons = Fork(session.stop()).reasons
    assert "leaves it out" in reasons["vendor"] and "between" in reasons["cart.py"]


def test_a_checkpoint_outlasts_its_commit():
    session = formatted().stop()
    then = files_in(".")
    git("commit", "--amend", "-qm", "Another message")
    git("reflog", "expire", "--expire=all", "--all")
    git("gc", "-q", "--prune=now")
    fork = Fork(session)
    assert files_in(fork.folder) == then and not any(fork.reasons.values())
