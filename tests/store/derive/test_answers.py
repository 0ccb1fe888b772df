import pytest

from slowtui.store.derive.answers import AnswerReader, round_vote
from slowtui.store.model.agent import Agent
from slowtui.store.model.records import Proposal

BIRDS = "Which bird cannot fly?: A) the swift, B) the heron, C) the kiwi, D) the gull Explain why."
EGGS = "Ann fills 3 boxes of 12 eggs in 2 days. How many eggs is that?"


def marked(question, truth, reply):
    """The answer, and the piece of the reply that gives it."""
    found = AnswerReader(question, truth).find(reply)
    return found and (found.text, reply[slice(*found.span)])


@pytest.mark.parametrize(
    "reply",
    [
        "C",
        "C) the kiwi.",
        "It has only stubs for wings. (X) C",
        "All 3 others fly.\n\\boxed{\\text{C}}",
        "The answer is (A)? No.\n\n**(C)**",
        "My answer is **C) kiwi**. Neither (A) nor (D) stays on the ground.",
        "A) looks likely, but fails.\n**Final Solution:** (C) the kiwi",
        "Final Solution: A\nI was mistaken.\nFinal Solution: C",
        "The answer is C. My previous answer was mistaken, and their answer is B.",
        '{"answer": "C", "why": "no wings"}',
        "(C) The kiwi has no wings to speak of.\n\nThe heron (B) has long ones.",
        "The answer is not (A), but (C).",
        "It must be (C), not (A)",
        "(C) is the best choice, while (B) and (D) nest on the ground.",
        "<think>The answer is (A).</think>I agree with option C.",
        "So it is C.",
        "The solution is: **C**",
        "Solution C.",
        "Wings matter.\n\n(C) the kiwi\n\nOption A flies fast, for one.",
        "The one that walks is C) the kiwi.\n\nAs for (D), it soars.",
        "From the first agent's solution, the answer is C, as I said.",
        "The final solution to the task: C.",
        "The solution is C. One agent solution: (B), which overlooks the kiwi.",
    ],
)
def test_a_choice_is_found_by_its_letter(reply):
    assert marked(BIRDS, "A", reply) == ("C", "C")


@pytest.mark.parametrize(
    "reply", ["kiwi", "The answer is the kiwi, which walks.", "Therefore, the bird is a kiwi."]
)
def test_a_choice_is_found_by_its_text(reply):
    assert marked(BIRDS, "A", reply) == ("C", "kiwi")


def test_a_choice_is_found_by_its_number_unless_two_options_share_it():
    asked = "How long?\nA. 16 hours\nB. 32 hours\nC. 32 days"
    assert marked(asked, "A", "(16)") == ("A", "16")
    assert marked(asked, "A", "It takes (16) hours to read.") == ("A", "16")
    assert marked(asked, "A", "(32)") is None


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I cannot tell from 4 names. (X)",
        "Answer: E",
        "It is not (A).",
        "(B) is wrong.",
        "The answer is (A) or (C).",
        "A bird that cannot fly is rare.",
        "The answer is A bird with no wings.",
        "A) the swift\nB) the heron\nC) the kiwi\nD) the gull",
        "Answer:\nA) The swift flies fast.\nB) The heron flies slowly, and",
        "Take each.\n\n(C) The kiwi walks.\n\n(D) The gull flies far.",
        "Let us start with option A, which",
        "<think>The answer is (C).",
    ],
)
def test_no_choice_is_invented(reply):
    assert marked(BIRDS, "A", reply) is None


@pytest.mark.parametrize(
    ("reply", "answer", "written"),
    [
        (r"<think>\boxed{7}?</think> So \boxed{36}, in 3 boxes.", "36", "36"),
        (r"\boxed{12} a box, so \boxed{36 \text{ eggs}} by the 3rd.", "36", "36"),
        (r"\boxed{3 \times 12 = 36}", "36", "36"),
        (r"\boxed{\$1{,}200.50}", "1200.5", "1{,}200.50"),
        (r"\boxed{25\%}", "25", "25"),
        (r"\boxed{36 \text{ cm}^2}", "36", "36"),
        (r"\boxed{\frac{1}{2}}", "1/2", r"\frac{1}{2}"),
        ("It falls to \\boxed{−6}.", "-6", "−6"),
        (r"In the form \boxed{answer}, it is 36.", "36", "36"),
        ("The answer is 36. It took 5 steps.", "36", "36"),
        ("The answer is 3 boxes * 12 = 36.", "36", "36"),
        ("One answer is 20, by mistake. Therefore, she has 36.", "36", "36"),
        ("Answer:\n1. Take a box.\n2. Triple it to get 36.", "36", "36"),
        ("She fills 36 eggs in 2 days, as agent 4 said.", "36", "36"),
        ("She has **36** eggs after 48 hours.", "36", "36"),
        ("She has 36 eggs (6 a shelf).", "36", "36"),
        ("It is 39-3 = 36.", "36", "36"),
        ("That makes it 36", "36", "36"),
        ("So the total is 36", "36", "36"),
        ("3 * 12\n#### 36", "36", "36"),
    ],
)
def test_a_number_is_found(reply, answer, written):
    assert marked(EGGS, "0", reply) == (answer, written)


@pytest.mark.parametrize(
    "reply",
    [
        r"It is 11, or rather \boxed{10-12}.",
        r"\boxed{2x + 1}",
        r"\boxed{2\sqrt{3}}",
        r"She has \boxed{4} brown and \boxed{6} white.",
        "The answer is 10 to 12.",
        "First take 12 and halve it to get 6, and then we",
        r"<think>Perhaps \boxed{5}, or else 6.",
        "Let me think about the boxes. " * 4 + "The first holds 12",
        "I give up {...}",
        "9" * 5000,
    ],
)
def test_no_number_is_invented(reply):
    assert marked(EGGS, "0", reply) is None


@pytest.mark.parametrize(
    ("question", "truth", "spellings", "other"),
    [
        (EGGS, "1,200", ["1200", "1200.00", "$1,200"], "120"),
        (EGGS, "0.5", ["1/2", "2/4", ".50"], "-0.5"),
        ("Is it? A) Yes or B) No.", "B) No", ["B", "B) No", "B) No.", "No"], "A) Yes"),
    ],
)
def test_an_answer_is_the_same_however_it_is_spelt(question, truth, spellings, other):
    reader = AnswerReader(question, truth)
    assert len({reader.stance(each) for each in spellings}) == 1
    assert all(reader.is_right(each) for each in spellings)
    assert (reader.is_right(other), reader.is_right("")) == (False, False)


def test_free_text_is_compared_but_neither_searched_nor_scored():
    reader = AnswerReader("What is the capital?", "Paris")
    assert (reader.kind, reader.find("(A)"), reader.is_right("Paris")) == (None, None, None)
    assert reader.stance("It is  PARIS.") == reader.stance("it is Paris")


@pytest.mark.parametrize("piece", ["\n", " ", "(", "*", "1", "1,", "{", "boxed{", "answer is "])
def test_a_model_that_loops_is_read_to_its_end(piece):
    """A pattern that backtracked without a bound would take minutes on these."""
    loop = piece * (200_000 // len(piece))
    assert marked(BIRDS, "A", f"{loop}x.\n\nThe answer is C, I think.") == ("C", "C")
    assert marked(EGGS, "0", f"{loop}x.\n\nShe has 36.") == ("36", "36")


def said(*stances, round_=0):
    return [
        Proposal(id=f"{n}", agent=Agent(n), agent_label="", round=round_, stance=stance)
        for n, stance in enumerate(stances, 1)
    ]


def test_a_vote_goes_to_the_commonest_answer_and_no_answer_abstains():
    vote = round_vote(said("", "", "", "A", "B", "B"))
    assert (vote.proposal.agent, vote.agents, vote.tied) == (Agent(5), 2, False)
    assert round_vote(said("", "")) is None


def test_a_tie_goes_to_the_earliest_agent_whoever_spoke_first():
    vote = round_vote(reversed(said("A", "B", "B", "A")))
    assert (vote.proposal.stance, vote.tied) == ("A", True)


def test_an_agent_that_speaks_twice_votes_with_its_last_word():
    assert round_vote([*said("A", "B", "A"), *said("B")]).proposal.stance == "B"


@pytest.mark.parametrize("sentences", [0, 5, 6, 7, 40])
def test_an_announced_answer_counts_however_much_follows_it(sentences):
    after = " It took a long while to count them all by hand." * sentences
    assert marked(EGGS, "36", f"I see 3 boxes. MY FINAL ANSWER: 36.{after} 2 broke.")[0] == "36"
