"""Generated written answers, so that there is something varied to mark.

Each is made from the model answer. A weaker student leaves parts out, and gets figures and directions wrong.
"""

import random
import re

from ..model.assignment import Cell
from ..model.rubric import read_rubric

# Several students give each of these, as happens in a real class.
STOCK_ANSWERS = ("I am not sure.", "I ran out of time for this one.")
CHANCE_OF_A_STOCK_ANSWER = 0.2
CHANCE_OF_A_SECOND_SENTENCE = 0.55
OPENINGS = ("", "", "", "I think that ", "From my output, ", "As far as I can tell, ", "In short, ", "It seems that ")
EVASIONS = (
    "I could not work this part out.",
    "This follows directly from the formula in the chapter.",
    "It depends on the data.",
    "My numbers looked odd here, so I am not certain.",
)
OTHER_WORDS = {
    "about": ("roughly", "around", "approximately"),
    "so": ("therefore", "hence", "which means that"),
    "gives": ("yields", "produces"),
    "because": ("since", "as"),
    "also": ("as well", "in addition"),
    "only": ("just", "merely"),
    "may": ("might", "could"),
    "large": ("big", "high"),
    "small": ("little", "low"),
    "exactly": ("precisely",),
    "but": ("yet", "although"),
}
OPPOSITES = {"more": "less", "less": "more", "larger": "smaller", "smaller": "larger", "divided": "multiplied"}
LABEL = re.compile(r"\A\*\*[^*\n]*\*\*\s*")  # such as **Model answer.**
NEW_PART = re.compile(r"\n\n+|\n(?=\d+\. )")
NUMBERING = re.compile(r"\d+\. ")
END_OF_SENTENCE = re.compile(r"(?<=[.?!]) (?=[A-Z])")
MATHS_CODE_OR_WORD = re.compile(r"\$[^$]*\$|`[^`]*`|\d[\d,]*\d|[a-z]+")


def written_answer(cell: Cell, skill: float, rng: random.Random) -> str:
    """One student's answer. `skill` is their chance of getting each part right."""
    model_answer = read_rubric(cell).model_answer
    if cell.kind == "code":
        return model_answer or cell.handout
    if not model_answer or rng.random() < CHANCE_OF_A_STOCK_ANSWER:
        return rng.choice(STOCK_ANSWERS)
    parts = NEW_PART.split(LABEL.sub("", model_answer).strip())
    return "\n\n".join(_part(part, skill, rng) for part in parts)


def _part(text: str, skill: float, rng: random.Random) -> str:
    numbering = found[0] if (found := NUMBERING.match(text)) else ""
    is_right = rng.random() < skill
    if not is_right and rng.random() > skill:
        return numbering + rng.choice(EVASIONS)
    first, *others = END_OF_SENTENCE.split(text.removeprefix(numbering))
    opening = rng.choice(OPENINGS) if re.match(r"[A-Z][a-z]* [a-z]", first) else ""
    if opening:
        first = opening + first[0].lower() + first[1:]
    kept = [first, *(sentence for sentence in others if rng.random() < CHANCE_OF_A_SECOND_SENTENCE)]
    return numbering + MATHS_CODE_OR_WORD.sub(lambda word: _reworded(word[0], is_right, rng), " ".join(kept))


def _reworded(word: str, is_right: bool, rng: random.Random) -> str:
    if not is_right and word[0].isdigit():
        return f"{int(word.replace(',', '')) * rng.randint(2, 10):,}"
    if not is_right and word in OPPOSITES:
        return OPPOSITES[word]
    return rng.choice((word, *OTHER_WORDS.get(word, ())))
