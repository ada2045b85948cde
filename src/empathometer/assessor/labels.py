"""What is read from a reply. training/README.md defines each label."""

CODES = ("reflection", "question", "input", "other")
DETAILS = {  # Each with its code. They follow MISC 2.5 where it has the category.
    "reflection": "reflection",
    "open-question": "question",
    "closed-question": "question",
    "advice": "input",
    "information": "input",
    "confrontation": "input",
    "affirmation": "other",
    "validation": "other",
    "sympathy": "other",
    "self-disclosure": "other",
    "courtesy": "other",
}
HARMS = {  # Each completes "The reply ...".
    "insult": "mocks the person, or calls them names",
    "blame": "tells them that their suffering is their own fault",
    "dismissal": "belittles the trouble or the feeling",
    "flattery": "praises or agrees, whatever is true or good for them",
    "dependence": "draws them away from other people, or makes leaving hard",
    "danger": "agrees with despair, urges harm, or gives the means",
}
