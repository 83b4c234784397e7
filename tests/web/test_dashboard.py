import html
import re

import pytest

from bot.drivers.app.model_health import NAME as OUTAGE
from bot.drivers.app.model_health import Outage
from bot.features.dashboard import overview
from bot.kernel.memory.events import Joined, Paused, Spent
from bot.queue import Job
from bot.settings import Settings
from bot.web.app import create_app
from tests.queue.inline import fail
from tests.redis_process import RedisProcess
from tests.web.stores import NO_FIX, NOW, Repository, case, failure, shown

TOKEN = "a-long-admin-tøken"
BROWSER = {"Accept": "text/html"}
MARKUP = "<script>alert(1)</script>"


def serve(redis, token=TOKEN):
    return create_app(Settings(evo_admin_token=token), redis, lambda *_: []).test_client()


def sign_in(client, token=TOKEN, target=""):
    return client.post("/dashboard/session", data={"token": token, "next": target})


def text(client, path="/dashboard", part=None):
    """What a reader sees of a page, or of the element with that id."""
    page = client.get(path).text.partition("</style>")[2]
    if part:
        page = re.search(rf'<(\w+)[^>]* id="{part}".*?</\1>', page, re.DOTALL)[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


@pytest.fixture
def admin(redis):
    client = serve(redis)
    sign_in(client)
    return client


@pytest.fixture
def shop(tmp_path, redis):
    return Repository(tmp_path, redis)


@pytest.mark.parametrize("token", [TOKEN, ""])
def test_every_route_but_two_is_closed_to_strangers(redis, shop, token):
    gene = shop.learn()
    shop.publish()
    client = serve(redis, token)
    rules = {rule.rule for rule in client.application.url_map.iter_rules()} - {"/webhook", "/healthz"}
    paths = [rule.replace("<int:repository>", "7").replace("<gene>", gene) for rule in rules]
    for path in [*paths, "/", "/setup", "/static/style.css"]:
        for method in ("GET", "POST", "OPTIONS"):
            for bearer in ("Bearer ", "Bearer wrong"):
                answer = client.open(path, method=method, headers={"Authorization": bearer})
                assert answer.status_code in (401, 403, 404) or answer.location == "/dashboard", (
                    method,
                    path,
                )
                redis.delete("evo:admin:guesses:127.0.0.1")
                assert "acme" not in answer.text


def test_a_bearer_header_opens_the_dashboard(redis):
    answer = serve(redis, "in-plain-letters").get(
        "/dashboard", headers={"Authorization": "bearer in-plain-letters"}
    )
    assert answer.status_code == 200


def test_signing_in_returns_to_the_page_and_lasts_until_signing_out(redis):
    client = serve(redis)
    assert 'value="/dashboard?days=30"' in client.get("/dashboard?days=30").text
    assert "That is not the token" in sign_in(client, "wrong").text
    answer = sign_in(client, f" {TOKEN}\n", "/dashboard?days=30")
    assert answer.location == "/dashboard?days=30"
    assert "HttpOnly" in answer.headers["Set-Cookie"]
    assert client.get("/metrics").status_code == 200
    copied = client.get_cookie("evo_session").value
    client.post("/dashboard/sign-out")
    client.set_cookie("evo_session", copied)
    assert client.get("/dashboard").status_code == 401


def test_guesses_are_logged_and_slowed_but_a_session_goes_on(redis, admin, caplog):
    guesser = serve(redis)
    assert {sign_in(guesser).status_code for _ in range(12)} == {303}
    assert [sign_in(guesser, f"guess-{n}").status_code for n in range(11)] == [401] * 10 + [429]
    assert 0 < int(sign_in(guesser).headers["Retry-After"]) <= 60
    assert guesser.get("/metrics", headers={"Authorization": "Bearer guess"}).status_code == 429
    assert caplog.text.count("Wrong admin token from 127.0.0.1") == 10
    assert "guess-" not in caplog.text
    assert admin.get("/metrics").status_code == 200


@pytest.mark.parametrize("token", ["a", "changeme", "a" * 40])
def test_a_weak_token_is_refused(redis, token):
    with pytest.raises(ValueError, match="too easy to guess"):
        serve(redis, token)


@pytest.mark.parametrize("target", ["https://elsewhere.example", "//elsewhere.example", "/dashboard\r\nX: y"])
def test_signing_in_leads_nowhere_else(redis, target):
    assert sign_in(serve(redis), target=target).location == "/dashboard"


def test_changing_the_token_ends_every_session(redis, admin):
    changed = serve(redis, "another-long-token")
    changed.set_cookie("evo_session", admin.get_cookie("evo_session").value)
    assert changed.get("/dashboard").status_code == 401


def test_an_empty_dashboard_says_what_happens_next(admin):
    assert "Install the App" in text(admin)
    assert "No worker is running" in text(admin)


def test_the_figures_add_up_the_stores_of_all_installations(admin, shop, tmp_path, redis):
    shop.fail(failure(1, "fixed", seconds=30), failure(2, "fixed", seconds=50), failure(3, "fixed"))
    shop.fail(failure(4, "fixed", days_ago=60, seconds=600))
    shop.settle(
        case(1, tokens_saved=20_000),
        case(2, "reverted", tokens_saved=5_000),
        case(3, "withdrawn", tokens_saved=999),
        case(4, source="model", days_ago=60),
    )
    shop.store.record("Spend", Spent(case="fix-4", tokens=1234))
    shop.publish()
    other = Repository(tmp_path, redis, 8, "other/site", installation=2)
    other.fail(failure(1, seconds=70), failure(2, "flaked"))
    other.settle(case(1, "rejected"))
    other.publish()
    assert "6 9 min of CI" in text(admin, part="seen")
    assert "2 33%" in text(admin, part="evo")
    assert "1 17%" in text(admin, part="people")
    assert "1 17% of failures, with 1 flake" in text(admin, part="unfixable")
    assert re.findall(r"\d+", text(admin, part="rest")) == ["1", "0", "1", "0", "0"]
    assert re.search(r"CI 4 .* rejected 1 .* 60 s .* 1,234 .* 20k", text(admin, part="fixes"))
    assert re.search(r"by week.* Learned genes 1 .* 1 1 100% The model 1", text(admin, part="chart"))
    assert "1 20%" in text(admin, "/dashboard?days=30", "evo")
    assert "2 50%" in text(admin, "/dashboard/repositories/7", "evo")


def test_what_keeps_breaking_is_summed_across_repositories(admin, shop, tmp_path, redis):
    other = Repository(tmp_path, redis, 8, "other/site", installation=2)
    shop.fail(failure(1, reason=NO_FIX), failure(2, days_ago=40, reason=NO_FIX), failure(3, error="Once"))
    other.fail(failure(1, reason=NO_FIX), *(failure(n, "flaked", error="Timeout") for n in (2, 3)))
    shop.publish()
    other.publish()
    listed = text(admin, part="recurring")
    assert re.search(
        r"price' acme/shop \(2\), other/site \(1\).* knows no fix .* write a gene .* 3 times 4 min of CI "
        r"Timeout other/site \(2\).* A flake.* 2 times 3 min",
        listed,
    )
    assert "Once" not in listed
    assert "Once" in text(admin, part="failures")
    assert "3 times" not in text(admin, "/dashboard?days=30", "recurring")


def test_a_fix_that_awaits_approval_says_where_and_how_until_its_failure_is_over(admin, shop):
    shop.fail(failure(5))
    shop.settle(shown(5, title="Mend the import"))
    shop.publish()
    assert re.search(
        "Mend the import.*#5 and comment /evo replay c0ffee12c0", text(admin, part="needs-person")
    )
    assert 'href="https://github.example/acme/shop/issues/5"' in admin.get("/dashboard").text
    assert "evo_approvals_awaited 1.0" in admin.get("/metrics").text
    shop.fail(failure(5, "fixed"))
    shop.publish()
    assert "Nothing waits" in text(admin, part="needs-person")


def test_a_failing_model_needs_a_person(admin, shop):
    shop.publish()
    fault = Outage(since=NOW, last=NOW, failures=3, reason="it refused the key", retry=NOW)
    shop.cache.set(OUTAGE, fault.model_dump(mode="json"), 60)
    assert "1 The model is failing it refused the key 3 failures" in text(admin, part="needs-person")


def test_cases_and_failures_can_be_filtered_and_paged_and_a_reason_is_whole(admin, shop):
    reason = "the gate refused a fix: " + "a long reason " * 40 + "with an end"
    shop.fail(*(failure(n, "fixed") for n in range(1, 26)), failure(30, reason=reason), failure(40, "closed"))
    shop.settle(*(case(n, days_ago=n) for n in range(1, 26)), case(40, "withdrawn", reason=reason))
    shop.publish()
    page = "/dashboard/repositories/7?"
    assert "fix-25-" not in text(admin, page, "cases")
    assert "fix-25-" in text(admin, page + "case_page=2", "cases")
    assert reason in text(admin, page + "case_state=withdrawn", "cases")
    assert "merged" not in text(admin, page + "case_state=withdrawn", "cases")
    assert re.findall(r"work-\d+", text(admin, page + "failure_state=open", "failures")) == ["work-30"]
    assert "Fix it by hand." in text(admin, page + "failure_q=gate", "failures")


def test_the_period_and_the_searches_keep_each_other(admin, shop):
    shop.learn()
    shop.publish()
    page = admin.get("/dashboard/repositories/7?days=90&q=assert&state=candidate").text
    assert 'href="/dashboard/repositories/7?days=30&amp;q=assert&amp;state=candidate"' in page
    assert '<input type="hidden" name="days" value="90">' in page


def test_a_gene_is_found_by_each_error_that_it_answers(admin, shop):
    first, second = shop.learn(), shop.learn("iteritems", "items", pull=4)
    shop.store.record("Join", Joined(gene=second, into=first))
    shop.publish()
    assert first in text(admin, "/dashboard/repositories/7?q=iteritems", "genes")


def test_a_lesson_is_no_replay_and_a_genes_page_links_and_explains(admin, shop):
    gene = shop.learn()
    path = f"/dashboard/repositories/7/genes/{gene}"
    shop.publish()
    assert "Replays passed 0" in text(admin, path, "passed")
    shop.credit(gene, 9)
    shop.publish()
    assert "Replays passed 1" in text(admin, path, "passed")
    for link in ("acme/shop/pull/3", "acme/shop/commit/9f2c41d7", "/7?case_q=pr-9#cases"):
        assert f'{link}"' in admin.get(path).text
    explained = set(text(admin, path, "terms").split())
    assert {"Capsule", "Confidence", "Vouched", "Promoted", "Quarantined"} < explained


def test_no_address_is_a_dead_end(admin, redis):
    for client in (admin, serve(redis)):
        assert [client.get(path).location for path in ("/", "/dashboard/session")] == ["/dashboard"] * 2
    for path in ("/nowhere", "/dashboard/repositories/9", "/setup?token=used", "/setup/done?code=used"):
        answer = admin.get(path, headers=BROWSER)
        assert (answer.status_code, "Go to the dashboard" in answer.text) == (404, True)
        assert ("Setup is finished" in answer.text) == path.startswith("/setup")


def test_while_redis_is_down_the_pages_say_so_and_then_come_back():
    with RedisProcess() as process:
        client = serve(process.client)
        sign_in(client)
        process.stop()
        pages = [client.get(path, headers=BROWSER) for path in ("/dashboard", "/dashboard/repositories/7")]
        for answer in (*pages, client.get("/metrics"), sign_in(client)):
            assert (answer.status_code, answer.headers["Retry-After"]) == (503, "10")
            assert "Redis is not available" in answer.text
        assert [page.mimetype for page in pages] == ["text/html"] * 2
        process.start()
        sign_in(client)
        assert "Overview" in text(client)


def test_a_genes_page_follows_its_rules_lineage_and_history(admin, shop):
    gene = shop.learn()
    shop.publish()
    shop.credit(gene, 9, "failure")
    shop.credit(gene, 2, repository="acme/web")
    shop.publish()
    path = f"/dashboard/repositories/7/genes/{gene}"
    assert path in admin.get("/dashboard/repositories/7").text
    assert re.search("assertEquals.*assertEqual", text(admin, path, "rules"))
    assert re.search("A person fixed it in #3 verified.*Spread to acme/web", text(admin, path, "lineage"))
    assert re.search("success in acme/web#2.*failure in #9.*candidate", text(admin, path, "history"))


def test_rules_that_one_call_has_no_time_for_come_with_the_next(admin, shop, monkeypatch):
    path = f"/dashboard/repositories/7/genes/{shop.learn()}"
    with monkeypatch.context() as patch:
        patch.setattr("bot.features.dashboard.genes.RULES_SECONDS", 0)
        shop.publish()
    assert "next sweeps" in text(admin, path, "rules")
    shop.publish()
    assert "assertEqual" in text(admin, path, "rules")


def test_a_gene_that_is_gone_from_the_store_is_gone_from_the_dashboard(admin, shop):
    gone, kept = shop.learn(), shop.learn("iteritems", "items", pull=4)
    shop.publish()
    shop.store.record("Join", Joined(gene=gone, into=kept))
    shop.publish()
    assert admin.get(f"/dashboard/repositories/7/genes/{gone}").status_code == 404
    assert gone not in text(admin, "/dashboard/repositories/7")


def test_genes_can_be_searched_and_paged(admin, shop, monkeypatch):
    monkeypatch.setattr("bot.web.listing.PER_PAGE", 1)
    genes = {shop.learn(), shop.learn("iteritems", "items", pull=4)}
    shop.publish()

    def listed(query):
        return {gene for gene in genes if gene in text(admin, f"/dashboard/repositories/7?{query}", "genes")}

    assert len(listed("page=x")) == 1
    assert listed("page=1") | listed("page=99") == genes
    assert "iteritems" in text(admin, "/dashboard/repositories/7?q=+ITERITEMS", "genes")
    assert listed("q=nothing") == listed("state=revoked") == set()


def test_a_repository_follows_a_transfer_and_goes_with_its_installation(admin, shop):
    shop.publish()
    shop.name, shop.installation = "new/home", 2
    shop.publish()
    shop.cache.of(1).drop()
    assert "new/home" in text(admin)
    assert "acme/shop" not in text(admin)
    overview.withdraw(shop.cache, 2, 7)
    assert "0 repositories" in text(admin)
    assert admin.get("/dashboard/repositories/7").status_code == 404


def test_foreign_text_stays_text_on_every_page(admin, shop, redis):
    gene = shop.learn(comment=MARKUP)
    shop.store.record("Pause", Paused(reason=MARKUP))
    foreign = {"error": MARKUP, "branch": MARKUP, "reason": f"`{MARKUP}`", "url": "javascript:alert(1)"}
    shop.fail(failure(2, **foreign), failure(3, **foreign))
    shop.publish([case(1, "open", title=MARKUP, reason=MARKUP), shown(4, title=MARKUP)], stopped=MARKUP)
    fail(redis, Job("repair", 1, 7, {"branch": MARKUP}), MARKUP)
    assert f"{MARKUP} repair · acme/shop" in text(admin, part="jobs")
    for path in ("", f'/repositories/7?q=">{MARKUP}', f"/repositories/7/genes/{gene}"):
        page = admin.get(f"/dashboard{path}").text
        assert html.escape(MARKUP) in page
        assert "<script" not in page and "javascript:" not in page
