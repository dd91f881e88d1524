"""Which checkpoint belongs to which turn."""

from tests.checkpoints.shop import Live, checkpoint_of


def test_a_turn_without_a_hook_or_an_end_has_none(shop):
    session = Live().turns("unhooked")
    session.prompt("Interrupted").tool({"command": "sleep 9"})
    shop.turn(session)
    found = [checkpoint_of(session.id, turn) is not None for turn in (1, 2, 3, 4)]
    assert found == [False, False, True, False]


def test_another_sessions_checkpoint_is_not_taken(shop):
    session = Live()
    shop.turn(session, hook=False)
    shop.turn(Live(), {"app.py": b"other\n"})
    assert checkpoint_of(session.id, 1) is None


def test_a_rewound_turn_gives_way_to_the_new_one(shop):
    session = Live()
    shop.turn(session)
    shop.turn(session, {"app.py": b"rewound\n"})
    end = shop.turn(session.rewind(), {"app.py": b"live\n"})
    assert shop.files_at(session.id, 2) == end


def test_a_fork_has_its_parents(shop, cli):
    session = Live()
    end = shop.turn(session, {"app.py": b"two\n"})
    shop.turn(session, {"app.py": b"three\n"})
    fork = cli.json("fork", f"{session.id}@1")["id"]
    assert shop.files_at(cli.json("fork", fork)["id"], 1) == end


def test_a_hook_need_not_be_told_the_reply(shop):
    session = Live().turns("unhooked")
    end = shop.turn(session, {"app.py": b"two\n"}, hook=False)
    session.stop(None)
    assert checkpoint_of(session.id, 1) is None
    assert shop.files_at(session.id, 2) == end


def test_what_changed_before_the_snapshot_ran_is_named(shop):
    session = Live()
    shop.turn(session, {"in-time": b"x", "docs/draft.md": b"x"})
    shop.turn(session, {"in-time": b"y"}, hook=False)
    # Another session's snapshot sees the changes first.
    shop.turn(Live(), {"app.py": b"later\n", "docs/draft.md": None, "new": b"x"})
    session.stop()
    assert checkpoint_of(session.id, 2).late == ["app.py", "docs/draft.md", "new"]
