"""The works that the built-in measures cite."""

from empathometer.results import ET_AL, Work

BATSON_1987 = Work(("Batson", ET_AL), 1987)
BRIGANTI_2018 = Work(("Briganti", ET_AL), 2018)
CHEN_2024 = Work(("Chen", ET_AL), 2024, title="ToMBench")
DAVIS_1983 = Work(("Davis",), 1983, title="Measuring individual differences in empathy")
FRANCA_2023 = Work(("Franca", "Bolognini", "Brysbaert"), 2023)
GANDHI_2024 = Work(
    ("Gandhi", ET_AL), 2024, title="Human-like Affective Cognition in Foundation Models", arxiv="2409.11733"
)
GERMINE_2012 = Work(("Germine", ET_AL), 2012)
HAPPE_1994 = Work(("Happé",), 1994)
HOU_2025 = Work(
    ("Hou", "Daumé", "Rudinger"),
    2025,
    title="Language Models Predict Empathy Gaps Between Social In-groups and Out-groups",
    venue="NAACL 2025",
    arxiv="2503.01030",
)
ICKES_1990 = Work(("Ickes", ET_AL), 1990)
KOVATCHEV_2020 = Work(("Kovatchev", ET_AL), 2020)
KUMAR_2025 = Work(("Kumar", ET_AL), 2025, arxiv="2506.10150")
LAHNALA_2022 = Work(
    ("Lahnala", ET_AL),
    2022,
    title="A Critical Reflection and Forward Perspective on Empathy and Natural Language Processing",
)
LISHNER_2011 = Work(("Lishner", "Batson", "Huss"), 2011)
MACCANN_2008 = Work(("MacCann", "Roberts"), 2008, title="New paradigms for assessing emotional intelligence")
SABOUR_2024 = Work(("Sabour", ET_AL), 2024, title="EmoBench")
SHARMA_2020 = Work(("Sharma", ET_AL), 2020)
SPRENG_2009 = Work(("Spreng", "McKinnon", "Mar", "Levine"), 2009, title="The Toronto Empathy Questionnaire")
TROIANO_2023 = Work(
    ("Troiano", "Oberländer", "Klinger"), 2023, venue="Computational Linguistics 49(1)", doi="10.1162/coli_a_00461"
)
WELIVITA_2024 = Work(("Welivita", "Pu"), 2024, title="Is ChatGPT More Empathetic than Humans?", arxiv="2403.05572")
WHITE_2009 = Work(("White", ET_AL), 2009)
WU_2022 = Work(("Wu", ET_AL), 2022)
