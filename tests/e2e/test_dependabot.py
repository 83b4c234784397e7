"""The settings that the guide recommends for Dependabot."""

import pytest

from tests.e2e.story import answer, knowing, offered
from tests.test_guide import APP_STEPS, blocks

pytestmark = pytest.mark.full


def test_an_upgrade_gets_a_tested_fix_that_one_command_applies(playground):
    shop = knowing(playground, config=blocks(APP_STEPS, "yaml")[0])
    red, _ = offered(playground, shop, branch="dependabot/pip/things-2.0")
    assert shop.conclusions(red.head) == {"failure"}
    answer(playground, shop, red, "/evo apply")
    assert shop.conclusions(red.head) == {"success"}
