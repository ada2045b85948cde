"""The helper is found from roles, names or a roster, and is never guessed."""

import pytest

from empathometer.errors import InputError
from empathometer.transcripts import code

pytestmark = pytest.mark.usefixtures("scripted_assessor")


@pytest.fixture
def talk(write):
    return lambda *speakers, name="a.csv": write(name, "speaker,text\n" + "".join(f'"{who}",Hm.\n' for who in speakers))


def helpers(path, **options):
    return [turn.speaker for turn in code(path, **options).utterances if turn.code]


@pytest.mark.parametrize(
    ("helper", "client"),
    [
        *((role, "Renée") for role in ("therapist", "COUNSELOR", "Helper", "supporter", "assistant", "Therapist 2")),
        ("Maya (counsellor)", "Renée"),
        ("Counsellor - Maya", "Nurse (client)"),
        ("Maya", "Help-seeker"),
    ],
)
def test_usual_roles_need_no_option(talk, helper, client):
    assert helpers(talk(client, helper)) == [helper]


def test_spellings_of_a_role_are_one_speaker(talk):
    assert helpers(talk("Counsellor", "client", "counselor")) == ["Counsellor", "counselor"]


@pytest.mark.parametrize("name", ["zoë okafor", "Zoe", "Okafor", "Zoë Okafor Smith"])
def test_forms_of_a_name(talk, name):
    assert helpers(talk("Okafor, Zoë (she/her)", "Zoey"), helper=name) == ["Okafor, Zoë (she/her)"]


def test_a_named_helper_overrides_roles(talk):
    assert helpers(talk("assistant", "user"), helper="user") == ["user"]
    assert helpers(talk("Ana", "Ben", "Cy"), helper=["Ana", "Ben"]) == ["Ana", "Ben"]


def test_a_role_column_says_which_peer_helps(write):
    path = write("a.csv", "name,role,text\nAna,client,Hm.\nBen,counsellor,Hm.")
    assert helpers(path, roster=write("roster.txt", "Ana\nBen")) == helpers(path, helper=["Ana", "Ben"]) == ["Ben"]


@pytest.mark.parametrize(
    ("speakers", "options", "message"),
    [
        (("Ana", "Ben"), {}, "cannot tell who the helper is among 'Ana', 'Ben'. Name them with --helper"),
        (("T", "C"), {}, "cannot tell"),
        (("Client",), {}, "cannot tell"),
        (("Client", "Ana", "Ben"), {}, "cannot tell"),
        (("Ana", "Ben"), {"helper": "An"}, "cannot tell"),
        (("Doctor", "Therapist"), {}, "any of 'Doctor', 'Therapist' could be the helper"),
        (("Ana", "Ben"), {"helper": ["Ana", "Ben"]}, "any of 'Ana', 'Ben'"),
        (("Ana Li", "Ana Ruiz", "Cy"), {"helper": "Ana"}, "'Ana' could be any of"),
        (("Ana", "Ben"), {"helper": " "}, "must have a letter"),
    ],
)
def test_it_does_not_guess(talk, speakers, options, message):
    with pytest.raises(InputError, match=message):
        code(talk(*speakers), **options)


def test_a_name_that_matches_nobody_is_pointed_out(talk):
    assert code(talk("helper", "client"), helper="Mya").notes == ["No helper is called 'Mya'."]


@pytest.mark.parametrize(
    "roster",
    [
        "Ana Li\r\n\r\nCy Ruiz\r\n",
        '"Li, Ana"\n"Ruiz, Cy"',
        "Class of 2026\nID;Student\n1;Ana Li\n2;Cy Ruiz",
        "First name,Surname,Email\nAna,Li,ana@example.org",
        "name,role\nAna Li,helper\nBen,client",
    ],
)
def test_rosters(talk, write, roster):
    talk("Ben", "Ana Li", name="class/a.csv")
    coded = code("class", roster=write("class/roster.csv", roster))
    assert ([summary.helper for summary in coded.summaries], coded.failures) == (["Ana Li"], [])


def test_peers_who_are_both_on_the_roster_need_a_file_column(talk, write):
    for name in ("one", "two", "three"):
        talk("Ana", "Ben", name=f"class/{name}.csv")
    with pytest.raises(InputError, match="give the roster a 'file' column"):
        code("class", roster=write("roster.txt", "Ana\nBen"))
    coded = code("class", roster=write("roster.csv", "helper,file\nAna,ONE.csv\nBen,class\\two\nCy,three"))
    assert {summary.conversation: summary.helper for summary in coded.summaries} == {"one.csv": "Ana", "two.csv": "Ben"}
    assert "the roster's helper is 'Cy', but the speakers are 'Ana', 'Ben'" in coded.failures[0].error


def test_a_roster_by_conversation_and_one_that_it_lacks(write):
    path = write("a.csv", "conversation,speaker,text\n" + "".join(f"{n},Ana,Hm.\n{n},Ben,Hm.\n" for n in (1, 2, 3)))
    coded = code(path, roster=write("roster.csv", "name,conversation\nAna,1\nBen,2"))
    assert [summary.helper for summary in coded.summaries] == ["Ana", "Ben"]
    assert coded.failures[0].error.startswith("a.csv, conversation 3: cannot tell")


def test_a_roster_without_names_is_refused(talk, write):
    with pytest.raises(InputError, match="has no column 'name'"):
        code(talk("Ana", "Ben"), roster=write("roster.csv", "id,email\n1,ana@example.org"))
