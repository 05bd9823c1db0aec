import pytest

from itinerant.agents import WorkshopAgent
from itinerant.model import CultureModel, IsingModel, WorkshopModel
from itinerant.model.equations import equations, numbers_in


def test_an_equation_has_its_sentence_formula_and_source():
    (hill,) = equations(WorkshopModel(rng=1), "6")
    assert hill.sentence == "Share of the cooperative effect reached at participation `x`."
    assert hill.formulas == ("Hill(x) = x^n / (x^n + K^n)",)
    assert "def hill(" in hill.source and '"""' not in hill.source


def test_each_model_has_its_own_papers_numbers():
    assert [each.function.__name__ for each in equations(CultureModel(rng=1), "6")] == ["perceive"]
    assert equations(IsingModel(rng=1), "6") == []


@pytest.mark.parametrize(("citation", "numbers"), [("21-23 and 30", [21, 22, 23, 30]), ("7, 8", [7, 8])])
def test_citations(citation, numbers):
    assert numbers_in(citation) == numbers


def test_a_subclass_adds_its_own_equations_and_its_overrides():
    class Keen(WorkshopAgent):
        def expected_free_energy(self, action):
            """Expressing is its own reward.

            eq 99: G ← G − 1
            """
            return super().expected_free_energy(action) - (action == 2)

    model = WorkshopModel(rng=1, agent_class={0: Keen})
    assert equations(model, "55")[0].overrides == (Keen.expected_free_energy,)
    assert equations(model, "99")[0].formulas == ("G ← G − 1",)
