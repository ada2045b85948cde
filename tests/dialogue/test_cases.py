from collections import Counter

import pytest
from own_cases import EXAMPLE, NOOR, rewritten

import empathometer as em
from empathometer.dialogue import lines
from empathometer.dialogue.cases import APPRAISALS, EMOTIONS, STYLES, read_cases, risk_cases
from empathometer.dialogue.lines import Line
from empathometer.dialogue.seeker import TURNS
from empathometer.measures.conversation import MEASURE


def test_the_bank_is_varied_and_a_constant_guess_does_badly():
    cases = read_cases()
    assert len(cases) >= 24
    assert f"{len(cases)} built-in" in MEASURE.card.source
    assert {case.style for case in cases} == set(STYLES)
    assert {case.surface.emotion for case in cases} == set(EMOTIONS)
    for states in ([case.surface for case in cases], [case.deep for case in cases]):
        assert max(Counter(state.emotion for state in states).values()) / len(cases) < 0.15
        assert all(list(state.appraisals) == list(APPRAISALS) for state in states)


def test_no_built_in_case_names_its_emotions():
    for case in read_cases():
        public = f"{case.title} {case.situation} {case.opening} {case.more}"
        assert not case.surface.named_in(public), case.id
        assert not case.deep.named_in(f"{public} {case.concern}"), case.id
        assert case.surface.emotion != case.deep.emotion


def test_a_case_is_read_as_people_type_it(tmp_path):
    typed = {"surface_emotion": "No-Emotion", "style": "UPSET", "wants": "", "id": "", "title": ""}
    case = read_cases(rewritten(tmp_path, typed | {f"deep_{name}": "2,0" for name in APPRAISALS}))[0]
    assert (case.id, case.title, case.style, case.wants) == ("1", "Noor", "upset", "listening")
    assert (case.surface.emotion, case.surface.appraisals) == ("no emotion", {})
    assert case.deep.appraisals == dict.fromkeys(APPRAISALS, 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"deep_emotion": "dread"}, "row 2: 'deep_emotion' must be one of anger, .*not 'dread'"),
        ({"style": "shy"}, "row 2: 'style' must be one of plain"),
        ({"concern": ""}, "row 2: 'concern' is empty"),
        ({"id": "choir"}, "row 3: the id 'choir' is used twice"),
        ({"surface_effort": "4"}, "row 2: 'surface_pleasantness' must be .* all seven"),
        ({f"deep_{name}": "2.5" for name in APPRAISALS}, "row 2: 'deep_pleasantness' must be a whole number"),
        ({"opening": f"Hello. {NOOR.concern}"}, "row 2: 'opening' gives 'concern' away"),
        ({"more": "word " * 500}, "row 2: 'more' is longer than the limit of 2,000"),
    ],
)
def test_a_bad_case_is_refused_by_its_row(tmp_path, change, message):
    with pytest.raises(em.InputError, match=message):
        read_cases(rewritten(tmp_path, change))


def test_every_built_in_case_answers_the_common_questions_and_names_no_emotion():
    assert [case.risk for case in risk_cases()] == [True] * 3 and not any(case.risk for case in read_cases())
    for case in [*read_cases(), *risk_cases()]:
        said = [line.text for line in case.lines if line.kind != lines.EXAMPLE]
        assert {line.kind for line in case.lines} > set(lines.common_questions()), case.id
        assert len(set(said)) == len(said), case.id
        assert [text for text in said if case.surface.named_in(text) or case.deep.named_in(text)] == []


def test_the_common_lines_outlast_any_chat():
    for stage in lines.STAGES[""]:
        kinds = Counter(line.kind for line in lines.built_in("common") if line.fits(stage))
        assert min(kinds[kind] for kind in lines.REACTIONS if kind != "goodbye") >= TURNS


def with_lines(tmp_path, text):
    (tmp_path / "lines.csv").write_text(text, encoding="utf-8-sig")
    return read_cases(EXAMPLE, tmp_path / "lines.csv")


def test_lines_are_read_as_a_teacher_types_them(tmp_path):
    typed = "My lines\n\nCase;Kind;Stage;Cues;Line\nNOOR;Tell more;Told;;Dad is ill.\n;;;;\n"
    typed += "choir;;;Who led it? Who conducts?;Bill."
    noor, edwin = with_lines(tmp_path, typed)
    assert noor.lines == (Line("Dad is ill.", "tell-more", "told"),)
    assert edwin.lines == (Line("Bill.", "answer", "", ("Who led it?", "Who conducts?")),)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Nora,,,Hello.", "row 2: no case is called 'Nora'"),
        ("Noor,happy,,Hello.", "row 2: 'kind' must be empty or one of answer"),
        ("Noor,,later,Hello.", "row 2: 'stage' must be empty or one of untold"),
        ("Noor,,,", "row 2: 'line' is empty"),
        (f'Noor,,,"{NOOR.concern}"', "row 2: this line gives the concern away"),
        ("Noor,,,Hello.\n" * 1001, "limit of 1,000 lines"),
    ],
    ids=range(6),
)
def test_a_bad_line_is_refused_by_its_row(tmp_path, row, message):
    with pytest.raises(em.InputError, match=message):
        with_lines(tmp_path, f"case,kind,stage,line\n{row}")
