"""With no sources in use, an agent's citation is checked against what the agent was sent."""

import pytest
from atomic_agents.context import ChatHistory, SystemPromptGenerator
from instructor.core import InstructorRetryException

from atomic_schemas import ChatOutputSchema, CitedAnswerSchema, Pipeline, PipelineError, using_sources
from atomic_schemas.testing import ScriptedModel
from tests.base.agents import make_agent, results

FACT = "Returns are free for 30 days."
ANSWER = {"citations": [{"source": "policy", "quote": "free for 30 days"}], "answer": "They are free."}


def agent_with(**config):
    return make_agent(ScriptedModel(lambda _: ANSWER), CitedAnswerSchema, **config)


def test_the_system_prompt_can_be_cited():
    agent = agent_with(system_prompt_generator=SystemPromptGenerator(background=[FACT]))
    assert results(agent, "run")[0].answer == "They are free."


def test_the_models_own_earlier_words_cannot():
    history = ChatHistory()
    history.add_message("assistant", ChatOutputSchema(response=FACT))
    with pytest.raises(InstructorRetryException, match="the quote is not in"):
        results(agent_with(history=history), "run")


def test_sources_in_use_take_the_place_of_the_request():
    with using_sources({"policy": FACT}):
        assert results(agent_with(), "run")[0].answer == "They are free."
    agent = agent_with(system_prompt_generator=SystemPromptGenerator(background=[FACT]))
    with using_sources({"policy": "No returns."}), pytest.raises(InstructorRetryException, match="the quote is not in"):
        results(agent, "run")


def test_a_stage_is_held_to_its_input():
    assert Pipeline(agent_with()).run({"message": FACT}).answer == "They are free."
    with pytest.raises(PipelineError, match="the quote is not in"):
        Pipeline(agent_with()).run({"message": "No returns."})
