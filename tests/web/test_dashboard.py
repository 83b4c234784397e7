import html
import re

import pytest

from bot.features.dashboard import overview
from bot.kernel.memory.events import Joined, Paused, Spent
from bot.queue import Job
from bot.settings import Settings
from bot.web.app import create_app
from tests.queue.inline import fail
from tests.web.stores import Repository, case

TOKEN = "a-long-admin-tøken"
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
                assert answer.status_code in (401, 403, 404), (method, path)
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
    shop.settle(
        case(1, seconds=30, tokens_saved=20_000),
        case(2, "reverted", seconds=50, tokens_saved=5_000),
        case(3, "withdrawn", tokens_saved=999),
        case(4, source="model", days_ago=60, seconds=600),
    )
    shop.store.record("Spend", Spent(case="pr-4", tokens=1234))
    shop.publish()
    other = Repository(tmp_path, redis, 8, "other/site", installation=2)
    other.settle(case(1, "rejected", seconds=70))
    other.publish()
    assert "75% 3 of 4 fixes" in text(admin, part="share")
    assert "60 s Replay 50 s, others 10 min" in text(admin, part="wait")
    assert "2 1 reverted, 1 rejected" in text(admin, part="merged")
    assert "25k 1,234 spent" in text(admin, part="tokens")
    assert re.search(r"by week.* 3 3 100% 50 s .* 1 0 0% 10 min", text(admin, part="chart"))
    assert "100% 3 of 3" in text(admin, "/dashboard?days=30", "share")
    assert "66% 2 of 3" in text(admin, "/dashboard/repositories/7", "share")


def test_an_open_case_stays_listed_until_the_store_ends_it(admin, shop):
    shop.publish([case(5, "open", title="Mend the import")])
    shop.publish()
    assert "Mend the import" in text(admin, part="open-cases")
    assert 'href="https://github.example/acme/shop/pull/6"' in admin.get("/dashboard").text
    shop.settle(case(5, "merged"))
    shop.publish()
    assert "Nothing is in progress" in text(admin, part="open-cases")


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
        patch.setattr(overview, "RULES_SECONDS", 0)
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
    monkeypatch.setattr("bot.web.dashboard.GENES_PER_PAGE", 1)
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
    shop.publish([case(1, "open", title=MARKUP, reason=MARKUP)])
    fail(redis, Job("repair", 1, 7, {"branch": MARKUP}), MARKUP)
    assert f"{MARKUP} repair · acme/shop" in text(admin, part="jobs")
    for path in ("", f'/repositories/7?q=">{MARKUP}', f"/repositories/7/genes/{gene}"):
        page = admin.get(f"/dashboard{path}").text
        assert html.escape(MARKUP) in page
        assert "<script" not in page
