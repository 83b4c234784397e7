import json

import pytest

from bot.playground import samples
from bot.playground.samples import BROKEN, FIX, differently_broken

pytestmark = pytest.mark.full

ON_PUSH = samples.CODE | samples.workflow("push")


def outcomes(report):
    return [
        (trial["repository"].partition("/")[2], trial["branch"], trial["outcome"])
        for trial in report["trials"]
    ]


def test_a_history_with_known_answers_gives_them_with_no_later_knowledge(team_of, evo, tmp_path):
    team = team_of(samples.CODE | samples.workflow("push", f"test ! -e {tmp_path}/x && python -m unittest"))
    # The very same patch fixes both, and it is green on one before the other fails. But it is not merged yet.
    first = team.fixed_pull(BROKEN, "first")
    early = team.fixed_pull(BROKEN, "early")
    team.done(team.shop.close(early))
    team.merge(first)
    team.commit(dict.fromkeys(BROKEN))

    team.merge(team.fixed_pull(BROKEN, "same"))
    team.commit(dict.fromkeys(BROKEN))

    team.commit(BROKEN, "own-way")
    team.commit({"settings.py": BROKEN["settings.py"].replace("collections.Mapping", "dict")}, "own-way")
    team.done(team.shop.close(team.open("own-way")))

    hidden = differently_broken("hidden")
    hidden["hidden.py"] = (
        "describe_hidden = lambda item: getattr(__import__('collec' 'tions'), 'Map' 'ping')\n"
    )
    team.commit(hidden, "hidden")
    team.done(team.shop.close(team.open("hidden")))

    (tmp_path / "x").touch()
    flaky = team.commit({"notes.md": ""})
    (tmp_path / "x").unlink()
    team.done(team.shop.rerun(flaky))
    team.commit(BROKEN)
    heads, asked = dict(team.shop.repo.branches), len(team.github.hub.requests)

    report = json.loads(evo(team, "backtest", team.shop.repo.full_name, "--json").stdout)

    assert [outcome[1:] for outcome in outcomes(report)] == [
        ("first", "first"),
        ("early", "first"),
        ("same", "same"),
        ("own-way", "different"),
        ("hidden", "missed"),
        ("main", "uncompared"),
    ]
    assert (report["failures"], report["recurrences"], report["flakes"]) == (6, 4, 1)
    assert {request.method for request in team.github.hub.requests[asked:] if not request.git} == {"GET"}
    assert team.shop.repo.branches == heads


def test_a_gene_stops_working_from_the_moment_of_its_revert(team_of, evo):
    team = team_of(ON_PUSH)
    landed = team.merge(team.fixed_pull())
    team.done(team.shop.close(team.fixed_pull(differently_broken("mail"), "before")))
    team.commit(dict.fromkeys(BROKEN), message=f"Revert\n\nThis reverts commit {landed}.")
    team.done(team.shop.close(team.fixed_pull(BROKEN, "after")))

    printed = evo(team, "backtest", team.shop.repo.full_name).stdout

    assert "      3 failures\n      2 recurrences\n" in printed
    assert "      1 fixed as the people did\n" in printed
    assert "      1 missed, though the cause had been fixed before\n" in printed
    assert f"revoked: its fix was reverted in {team.shop.head('main')[:7]}" in printed


def test_an_owners_repositories_teach_one_another_but_never_from_private_to_public(team_of, evo):
    owner = team_of({}, name="empty").shop.repo.owner.login
    for name, private in [("secret", True), ("public", False), ("other", False)]:
        team = team_of(ON_PUSH, name=name, owner=owner, private=private)
        team.commit(BROKEN)
        team.commit(FIX)
    team_of(ON_PUSH | {".github/evo.yml": "mod: x"}, name="odd", owner=owner)

    report = json.loads(evo(team, "backtest", owner, "--json").stdout)

    assert outcomes(report) == [
        ("secret", "main", "first"),
        ("public", "main", "first"),
        ("other", "main", "same"),
    ]
    assert report["trials"][-1]["learned_in"] == f"{owner}/public"
    assert list(report["skipped"]) == [f"{owner}/odd"]


def test_a_learned_rule_fixes_other_code_as_the_people_did(team_of, evo):
    team = team_of(ON_PUSH)
    team.merge(team.fixed_pull())
    team.merge(team.fixed_pull(differently_broken("orders"), "orders"))
    imported = differently_broken("mail")
    team.commit(imported, "mail")
    own_way = imported["mail.py"].replace("import collections", "from collections.abc import Mapping")
    team.commit({"mail.py": own_way.replace("collections.Mapping", "Mapping")}, "mail")
    team.merge(team.open("mail"))

    report = json.loads(evo(team, "backtest", team.shop.repo.full_name, "--json").stdout)

    assert [outcome[1:] for outcome in outcomes(report)] == [
        ("feature", "first"),
        ("orders", "same"),
        ("mail", "different"),
    ]
    assert "+    nested = isinstance(item, collections.abc.Mapping)" in report["trials"][1]["diff"]


def test_a_private_repository_is_read_with_a_fine_grained_token_and_evos_own_pulls_are_left_out(team_of, evo):
    team = team_of(ON_PUSH, private=True)
    team.merge(team.fixed_pull())
    team.done(team.shop.close(team.fixed_pull(differently_broken("mail"), "evo/fix-mail-0123456")))
    token = team.github.hub.personal_token(team.shop.user.login, fine_grained=True)

    report = json.loads(
        evo(team, "backtest", team.shop.repo.full_name, "--json", token=token, builtin=True).stdout
    )

    [trial] = report["trials"]
    assert (trial["branch"], trial["source"], report["first_day"]) == ("feature", "builtin", 1)
