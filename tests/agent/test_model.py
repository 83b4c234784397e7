"""Evo against the habits of real servers."""

import json

import pytest

from bot.agent import Budget, Model, Outcome, Task, solve
from bot.kernel.change import Files
from bot.playground import model_servers as like
from bot.playground.model import Raw, call, error
from bot.settings import Settings
from tests.agent.test_attempt import EDIT, FINISH, TREE, attempt, both_apis

LINES = "".join(f"price_{n} = lookup({n * 7919}, 'item {n}')\n" for n in range(400))
LARGE = Files({"src/cart.py": TREE.read("src/cart.py"), "prices.py": LINES})
READ = call("read_file", path="prices.py")


@pytest.mark.parametrize(
    ("kind", "api", "refusals"),
    [
        (like.OpenAIReasoning, "responses", 0),
        (like.OpenAIReasoning, "chat", 1),
        (like.OpenAIPlain, "responses", 1),
        (like.OpenRouterGemini, "chat", 0),
        (like.Gemini, "chat", 0),
        (like.DeepSeek, "chat", 1),
        (like.Mistral, "chat", 1),
        (like.Server, "chat", 0),
    ],
)
def test_each_server_gets_to_a_fix_and_refuses_a_parameter_only_once(server, kind, api, refusals):
    server.like = kind()
    server.script("I will look.", EDIT, "", FINISH)
    result = attempt(server, api, budget=Budget(tokens=15_000))
    assert (result.outcome, result.reason) == (Outcome.CHANGE, "")
    assert (result.usage.steps, len(server.refused)) == (4, refusals)


def test_the_limit_on_a_reply_survives_under_its_older_name(server):
    server.like = like.Mistral()
    attempt(server, budget=Budget(tokens=6000))
    assert 0 < server.requests[0]["max_tokens"] < 6000


def test_a_refusal_that_adapting_does_not_end_is_reported(server):
    server.otherwise = error(400, "Unsupported: max_completion_tokens, max_tokens, reasoning_effort")
    result = attempt(server, budget=Budget(tokens=6000))
    assert "Unsupported" in result.reason
    assert len(server.requests) <= 4


def test_thinking_that_only_the_total_counts_is_paid_for(server):
    server.like = like.Gemini()
    assert attempt(server).usage.tokens == 120 + like.Gemini.THINKING_TOKENS


def test_a_refused_web_search_does_not_cost_the_edits(server):
    server.like = like.OpenAIReasoning()
    server.script(EDIT, call("web_search", query="sum"), FINISH)
    assert attempt(server, web_search=True).outcome is Outcome.CHANGE
    assert "Web search options not supported" in server.heard()


@pytest.mark.parametrize(
    ("given", "api"),
    [
        ({}, "responses"),
        ({"openai_base_url": "https://api.openai.com/v1"}, "responses"),
        ({"openai_base_url": "https://eu.api.openai.com/v1"}, "responses"),
        ({"openai_base_url": "http://127.0.0.1:11434/v1"}, "chat"),
        ({"openai_api": "chat"}, "chat"),
    ],
)
def test_the_default_api_suits_the_server(given, api):
    assert Model.configured(Settings(openai_model="m", openai_api_key="k", **given)).api == api


def test_an_empty_address_is_unset(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "")
    model = Model.configured(Settings(openai_model="m", openai_api_key="k"))
    assert model.client.base_url.host == "api.openai.com"


@both_apis
def test_history_that_will_not_fit_is_trimmed_and_the_edits_are_kept(server, api):
    server.like = like.LlamaServer(context=8192)
    server.script(EDIT, *[READ] * 6, FINISH)
    result = attempt(server, api, tree=LARGE)
    assert (result.outcome, result.change.paths) == (Outcome.CHANGE, ["src/cart.py"])
    assert "Fix the total" in server.heard() and "price_0 =" in server.heard()
    assert len(server.refused) <= 2


def test_old_steps_go_whole_when_their_calls_fill_the_context(server):
    server.like = like.LlamaServer(context=4096)
    writes = [call("create_file", path=f"{n}.py", content=LINES[:4000]) for n in range(5)]
    server.script(*writes, FINISH)
    assert len(attempt(server).change.paths) == 5
    assert "Your edits are still in the files" in server.heard()


def test_a_prompt_that_is_cut_keeps_its_frames_and_its_rules(server):
    server.like = like.LlamaServer(context=4096)
    attempt(server, objective=LINES, failures=[LINES] * 3, instructions=Files({"AGENTS.md": LINES}))
    heard = server.heard()
    assert heard.count("<data>\n") == heard.count("\n</data>") == 5
    assert "Never weaken" in heard and "End with finish" in heard


def test_a_context_that_nothing_fits_is_named(server):
    server.like = like.LlamaServer(context=512)
    assert "context is too small" in attempt(server).reason


@pytest.mark.parametrize("lines", [400, 130])
def test_a_server_that_cuts_the_prompt_in_silence_is_noticed(server, lines):
    def blind_without_the_task(step):
        return lambda request: step if "Fix the total" in json.dumps(request) else "What task?"

    server.like = like.Ollama()
    tree = Files(
        {"src/cart.py": TREE.read("src/cart.py"), "prices.py": "".join(LINES.splitlines(True)[:lines])}
    )
    server.script(EDIT, *[READ] * 4)
    server.otherwise = blind_without_the_task(FINISH)
    assert attempt(server, tree=tree).outcome is Outcome.CHANGE


def test_a_count_that_leaves_out_the_cache_is_no_sign_of_cutting(server):
    def reading(fresh, cached):
        read = {"id": "1", "function": {"name": "read_file", "arguments": READ.arguments}}
        usage = {"prompt_tokens": fresh, "prompt_tokens_details": {"cached_tokens": cached}}
        return Raw(200, json.dumps({"choices": [{"message": {"tool_calls": [read]}}], "usage": usage}))

    server.script(reading(1500, 0), reading(5000, 1500), reading(4900, 6500))
    attempt(server, tree=LARGE)
    assert server.heard().count(LINES) == 3


def test_work_in_hand_is_worth_a_longer_wait(server, pauses):
    busy = error(503, "Busy")
    in_a_200 = Raw(200, json.dumps({"error": {"code": 502, "message": "Provider returned error"}}))
    server.script(EDIT, busy, in_a_200, error(429, "Slow down", retry_after=45), busy, FINISH)
    result = attempt(server)
    assert (result.outcome, result.usage.steps, pauses) == (Outcome.CHANGE, 2, [1, 4, 45, 30])


@pytest.mark.parametrize(
    ("reply", "passing", "wait", "requests"),
    [
        (error(503, "Busy"), True, 0, 3),
        (error(408, "Timeout"), True, 0, 3),
        (error(429, "Slow down", retry_after=600), True, 600, 1),
        (error(401, "Bad key"), False, 0, 1),
        (error(400, "Unknown model"), False, 0, 1),
    ],
)
def test_a_servers_fault_costs_no_step_and_says_when_to_return(server, reply, passing, wait, requests):
    server.otherwise = reply
    result = attempt(server)
    assert (result.usage.steps, result.usage.tokens, len(server.requests)) == (0, 0, requests)
    assert (result.server_fault.passing, result.server_fault.retry_after) == (passing, wait)


def test_a_model_that_only_talks_is_no_fault_of_the_server(server):
    server.otherwise = "Hmm."
    result = solve(Task("Fix"), TREE, Model("scripted", server.url))
    assert (result.outcome, result.server_fault) == (Outcome.FAULT, None)
