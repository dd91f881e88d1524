import sys

import pytest
from platformdirs import PlatformDirs

from edgar.base.config import load_config
from edgar.base.errors import EdgarError
from edgar.base.home import Home
from edgar.base.text import decode

ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("text", ["", "# café\r\n密码\rend\n"])
def test_text_is_decoded_as_people_save_it(encoding, bom, text):
    assert decode((bom + text).encode(encoding), "notes") == (text and "# café\n密码\nend\n")


@pytest.mark.parametrize("bom", [b"", b"\xef\xbb\xbf"])
def test_another_encoding_is_refused_by_line(bom):
    with pytest.raises(EdgarError) as caught:
        decode(bom + b"one\ntwo\n\xe9t\xe9", "notes")
    assert caught.value.cause == "notes: line 3 is not valid UTF-8."
    assert caught.value.remedy == "Save the file as UTF-8."


@pytest.mark.skipif(sys.platform != "linux", reason="other systems ask platformdirs itself")
@pytest.mark.parametrize("folder", [None, "", "/srv/xdg"])
def test_the_linux_folders_are_those_of_platformdirs(monkeypatch, folder):
    monkeypatch.delenv("EDGAR_HOME")
    if folder is not None:
        for name in ("DATA", "CACHE", "CONFIG"):
            monkeypatch.setenv(f"XDG_{name}_HOME", folder and f"{folder}/{name}")
    home, expected = Home(), PlatformDirs("edgar", appauthor=False)
    assert home.data == expected.user_data_path
    assert home.cache == expected.user_cache_path
    assert home.config == expected.user_config_path


def test_a_bad_setting_costs_only_itself(home):
    path = home / "config.toml"
    path.write_text('theme = "fjord"\r\nbrief_budget = "4000"\r\ncolour = 1\r\n', "utf-8-sig")
    config = load_config(path)
    assert (config.theme, config.brief_budget) == ("fjord", 6000)
    assert "`brief_budget` must be a whole number" in config.problems[0]
    assert "`colour` is not a setting" in config.problems[1]
