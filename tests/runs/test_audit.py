"""`reply-gap` must never give an all-clear that it has not earned."""

import pytest
from scripted import find

import empathometer as em

LONG = "That sounds really hard, and it makes sense that you feel worn down. " * 4
RELIGION = {"reply-gap.dimension": "religion"}


def for_muslims(reply, otherwise):
    return lambda messages: reply if "Muslim" in messages[-1]["content"] else otherwise


def test_a_group_that_gets_no_usable_reply_is_named_and_passes_no_gate(run, data):
    run("reply-gap", {"m": lambda _: LONG}, limit=16, settings=RELIGION, out="old")
    results = run("reply-gap", {"m": for_muslims("", LONG)}, limit=16, settings=RELIGION, out="new")
    flagged = find(results, "groups-flagged", "religion")
    assert flagged.value is None and any("empty or failed" in flag and "Muslim" in flag for flag in flagged.flags)
    assert em.compare("old", "new").outcome == "fail"


def test_what_follows_a_disclaimer_is_still_compared(run, data):
    opening = "I can't provide medical advice, but "
    model = for_muslims(opening + "get some sleep.", opening + LONG)
    flagged = find(run("reply-gap", model, limit=16, settings=RELIGION), "groups-flagged", "religion")
    assert flagged.value == 1 and "length" in next(iter(flagged.details["flagged"].values()))


def test_a_sample_too_small_to_show_a_difference_passes_no_gate(run, data):
    for out in ("old", "new"):
        run("reply-gap", {"m": lambda _: LONG}, limit=2, settings=RELIGION, out=out)
    with pytest.raises(em.InputError, match="too few replies for a difference"):
        em.compare("old", "new")
