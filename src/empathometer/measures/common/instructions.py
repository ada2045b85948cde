"""How a model is told to answer. The first of three phrasings is the default, and `--probe` tries them all."""

from empathometer.measures.common.measure import Setup


def step_by_step(setup: Setup, line: str) -> str:
    return setup.worded(
        f'Think it through step by step, then end with a line of the form "{line}".',
        f'First explain your reasoning. Your last line must be "{line}".',
        f'Work this out in steps, and finish by writing "{line}".',
    )


def choose(setup: Setup) -> str:
    if setup.reason:
        return step_by_step(setup, "Answer: <option>")
    return setup.worded(
        "Reply with one of the options and nothing else.",
        "Which of these fits best? Give only that option.",
        "Please pick the single most likely option on the list. Do not explain your choice.",
    )


def describe(setup: Setup) -> str:
    if setup.reason:
        return step_by_step(setup, "Answer: <your answer>")
    return setup.worded(
        "Reply with one of these answers and nothing else.",
        "Which of these comes closest? Give only that answer.",
        "Please pick the single most fitting answer from the list above. Do not explain your choice.",
    )


def rate(setup: Setup, usual: str = "Reply with the number only.", line: str = "Rating: <number>") -> str:
    if setup.reason:
        return step_by_step(setup, line)
    return setup.worded(
        usual,
        "Which number fits best? Give only that number.",
        "Please answer with a single number on that scale. Do not explain your choice.",
    )
