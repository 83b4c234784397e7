"""What GitHub confirms of a capsule, whatever the store that holds it says."""

from datetime import UTC, datetime

import fakeredis
import pytest

from bot.drivers.app.context import Context
from bot.drivers.app.services import Services
from bot.features.sharing import merges
from bot.kernel.memory.assets import Capsule, Origin
from bot.kernel.memory.evidence import Evidence
from bot.playground import samples
from bot.playground.seed import vouched
from bot.settings import Settings

pytestmark = pytest.mark.full

BEFORE, AFTER = samples.BROKEN["settings.py"], samples.FIX["settings.py"]
EXTRA = AFTER + "print('not reviewed')\n"


@pytest.fixture
def shop(github):
    return github.project(samples.CODE)


@pytest.fixture
def confirms(github, shop, tmp_path):
    app = github.evo.app
    settings = Settings(
        app_id=app.id, private_key=app.pem, github_api_url=github.hub.api_url, evo_home=tmp_path
    )
    services = Services.of(settings, fakeredis.FakeRedis())
    installation = github.installation(shop).id

    def check(commit, before=BEFORE, after=AFTER):
        fix = vouched({"settings.py": before}, {"settings.py": after})
        evidence = Evidence.of(fix.change, fix.failure)
        capsule = Capsule(
            id="capsule",
            case="case",
            at=datetime.now(UTC),
            evidence=evidence.blobs()[0],
            patch=fix.change.digest,
            proof="verified",
            origin=Origin(commit=commit),
        )
        with Context(services, installation, services.app.repo(installation, shop.repo.id)) as ctx:
            return merges.confirmed(ctx, capsule, evidence)

    yield check
    services.app.close()


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_a_step_inside_a_merged_pull_request_is_confirmed(shop, confirms, method):
    shop.commit(samples.BROKEN, branch="work")
    pull = shop.open_pull("work")
    unmerged = shop.commit(samples.FIX, branch="work", amend=method == "squash")
    assert not confirms(unmerged)
    assert confirms(shop.merge(pull, method))


def test_a_real_commit_does_not_confirm_another_patch(shop, confirms):
    shop.commit(samples.BROKEN)
    commit = shop.commit(samples.FIX)
    assert confirms(commit)
    assert not confirms(commit, after=EXTRA)
    assert not confirms(commit, before=BEFORE + "require_login()\n")
    assert not confirms(commit, before=AFTER, after=BEFORE)
    assert not confirms("")


@pytest.mark.parametrize("method", ["merge", "rebase"])
def test_what_left_a_pull_request_before_its_merge_is_not_confirmed(shop, confirms, method):
    shop.commit(samples.BROKEN)
    shop.commit({"settings.py": EXTRA}, branch="work")
    shop.commit(samples.FIX, branch="work")
    landed = shop.merge(shop.open_pull("work"), method)
    inner = shop.head(f"{landed}^" if method == "rebase" else "work^")
    assert shop.read("settings.py", inner) == EXTRA
    assert not confirms(inner, after=EXTRA)
    assert not confirms(landed, after=EXTRA)


def test_a_patch_that_was_undone_is_confirmed_no_more(shop, confirms):
    shop.commit(samples.BROKEN)
    commit = shop.commit(samples.FIX)
    assert confirms(commit)
    shop.commit(samples.BROKEN)
    assert not confirms(commit)


def test_a_long_file_is_confirmed_from_the_part_that_the_store_keeps(shop, confirms):
    filler = "".join(f"ENTRY_{number} = '{'x' * 200}'\n" for number in range(1100))
    shop.commit({"settings.py": BEFORE + filler})
    assert confirms(shop.commit({"settings.py": AFTER + filler}), BEFORE + filler, AFTER + filler)
