"""Which keys count as deliberate, given the times at which they arrive."""

import pytest

from edgar.usecases.dialogues.keystrokes import Keystrokes


def deliberate(presses, meaningless=""):
    """Judge each key as soon as it may be judged, knowing only the keys that have come by then."""
    keys, counted, waiting = Keystrokes(), [], []
    for key, time in [*presses, ("", 1000)]:
        while waiting and waiting[0].known_at <= time:
            stroke = waiting.pop(0)
            if stroke.key in meaningless:
                keys.note_as_text(stroke)
            elif keys.is_deliberate(stroke):
                counted.append(stroke.key)
        waiting.append(keys.add(key, time))
    return "".join(counted)


@pytest.mark.parametrize("delay", [0.03, 0.25, 0.5, 0.66, 1.0])
@pytest.mark.parametrize("interval", [0.016, 0.033, 0.09])
def test_a_held_key_counts_once(delay, interval):
    assert deliberate([("y", 0), *(("y", delay + n * interval) for n in range(40))]) == "y"


def test_a_stall_in_a_held_key_is_no_new_press():
    assert deliberate([("y", time) for time in (0, 0.5, 0.53, 0.56, 0.8)]) == "y"


@pytest.mark.parametrize("keys", ["yyyyyy", "ynyynn"])
def test_six_answers_a_second_all_count(keys):
    assert deliberate([(key, n / 6) for n, key in enumerate(keys)]) == keys


def test_a_paste_counts_for_nothing():
    assert deliberate([(key, n / 10000) for n, key in enumerate("yes, any day")]) == ""


def test_a_y_in_a_typed_word_is_no_answer_but_a_later_one_is():
    assert deliberate([("d", 0), ("a", 0.3), ("y", 0.6), ("n", 2)], meaningless="da") == "n"
