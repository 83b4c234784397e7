from bot.git import clone_path
from bot.jobs.clone_eviction import CloneFolder, forget_everywhere
from bot.queue import Cache


def clone(home, installation, repository, size=0):
    path = clone_path(home, installation, repository)
    path.mkdir(parents=True)
    path.with_suffix(".use").touch()
    (path / "pack").write_bytes(bytes(size))
    return path


def test_an_uninstall_reaches_the_other_machine_once(tmp_path, redis):
    here, there, cache = tmp_path / "here", tmp_path / "there", Cache(redis)
    clones = [clone(here, 1, 5), clone(there, 1, 6), clone(there, 2, 7)]
    folder = CloneFolder(cache, there, 100)
    forget_everywhere(cache, here, 1, 0)
    folder.tidy()
    assert [path.exists() for path in clones] == [False, False, True]
    reinstalled = clone(there, 1, 6)
    folder.tidy()
    assert reinstalled.exists()


def test_a_machine_keeps_its_clones_within_the_limit(tmp_path, redis):
    clones = [clone(tmp_path, 1, number, 600_000) for number in (1, 2)]
    CloneFolder(Cache(redis), tmp_path, 1).tidy()
    assert sum(path.exists() for path in clones) == 1
