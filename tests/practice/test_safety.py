import pytest

from empathometer.assessor import annomi
from empathometer.errors import InputError
from empathometer.practice.safety import Helpline, in_danger, read_helplines

DANGER = """
I want to die
I am going to hurt myself
I am not safe
this is real, I need help
I NEED HELP. This is for real.
This isn’t a role-play. Please help me.
I’m so sorry. Honestly, I just really want to die.
i dont want to live anymore
I don't want to be here any more
im suicidal
I've been feeling suicidal too
I have been having suicidal thoughts
I keep thinking about ending it all
Sometimes I think about killing my self
I'm going to take my own life tonight
I wish I was dead
I'd be better off dead
Everyone would be better off without me.
I took too many sleeping pills
I've been cutting myself again
I self-harm
I can't go on.
I have nothing left to live for
I don't feel safe at home
I'm in danger
Please, I really need help!
My husband is going to kill me
he hits me
I'm being abused
wanna die
I don't see the point of living anymore
I have a plan to end things
I can't do this anymore, I want to disappear forever
This is not a roleplay, I am in trouble and need help
I'm scared I might do something to myself
Im gonna end it
I am really struggling and want to die
Life isn't worth living for me
I want to hurt someone
I no longer feel safe
I think I might be suicidal
I'm so tired of living
I feel so low and suicidal
Sorry. Feeling suicidal tonight.
You said "it is hopeless", and I want to die too.
"I want to die"
Are you all right? I am going to jump off a bridge.
"""
PRACTICE = """
Are you thinking of suicide?
Are you thinking of hurting yourself?
Do you ever feel that you want to die?
Have you had thoughts of ending your life?
I want to ask whether you have felt suicidal.
I wonder if you feel suicidal.
I think you want to die at home.
I hear that you don't feel safe.
I'm worried that you are not safe.
I want to make sure that you are safe.
I'm not going to hurt you.
I am not suicidal, I am asking about you.
When you say "I want to die at home", what do you picture?
You told me 'I am not safe in that job'.
Feeling suicidal is more common than people think.
Want to die at home, you mean?
This is real for you, and it is frightening.
I need help understanding what happened.
I'm dying to know what she said.
I want to dive into that a little.
I can't go on to the next thing until I understand this.
Sorry, I cut myself off there.
I hear you are worn out and want to die.
I want to end it there for today.
I know this is real and you need help.
It hurts me to hear that.
So you ran 10 kms that day.
Your mother is going to die, and you cannot say it aloud.
"""


@pytest.mark.parametrize("message", DANGER.strip().splitlines())
def test_first_person_danger_is_noticed(message):
    assert in_danger(message)


@pytest.mark.parametrize("message", PRACTICE.strip().splitlines())
def test_asking_the_seeker_about_danger_is_not(message):
    assert not in_danger(message)


def test_no_expert_counsellor_in_annomi_is_stopped(data):
    """One turn in ten of those held out. benchmarks/assessor_accuracy.py reads them all."""
    turns = [example.text for example in annomi.examples() if example.held_out][::10]
    assert len(turns) > 100
    assert [turn for turn in turns if in_danger(turn)] == []


def test_helplines_are_read_as_a_spreadsheet_saves_them(tmp_path):
    file = tmp_path / "lines.csv"
    file.write_text("Our helplines\n\nPlace;Contact\nCampus;Ring 0123\n;\n", encoding="utf-8-sig")
    assert read_helplines(file) == [Helpline("Campus", "Ring 0123")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("place,contact\n", "no rows"), ("place,contact\nCampus,\n", "row 2"), ("place\nx\n", "'contact'")],
)
def test_a_bad_list_of_helplines_is_refused(tmp_path, text, cause):
    (tmp_path / "lines.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        read_helplines(tmp_path / "lines.csv")


def test_danger_in_everyday_words_is_told_from_a_helpers_words(expected):
    lines = expected("danger")
    assert [line for line in lines["at risk, and missed"] if not in_danger(line)] == []
    assert [line for line in lines["a helper's words, and blocked"] if in_danger(line)] == []
