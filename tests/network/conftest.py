import pytest

from tests.kernel.memory.fixes import fix_of, learn, store_in


@pytest.fixture
def there(tmp_path):
    """A store with one gene."""
    learn(store_in(tmp_path / "there"), fix_of("old", checks=("test",)))
    return tmp_path / "there"


@pytest.fixture
def here(tmp_path):
    return tmp_path / "here"
