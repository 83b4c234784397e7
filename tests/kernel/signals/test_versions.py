import pytest

from bot.kernel.signals import read_versions
from tests.kernel.signals.samples import stamped


@pytest.mark.parametrize(
    ("output", "wanted"),
    [
        (
            "Successfully installed Jinja2-3.0.3 text_unidecode-1.3 zope.interface-6.0rc1",
            "pypi jinja2 3.0.3, pypi text-unidecode 1.3, pypi zope-interface 6.0rc1",
        ),
        ("  Downloading Jinja2-3.0.3-py3-none-any.whl (133 kB)", "pypi jinja2 3.0.3"),
        ("  Using cached MarkupSafe-2.0.1.tar.gz (18 kB)", "pypi markupsafe 2.0.1"),
        ("Requirement already satisfied: six>=1 in ./lib (from a) (1.16.0)", "pypi six 1.16.0"),
        ("Package    Version\n---------- -------\nJinja2     3.0.3\n\nTook 1.5", "pypi jinja2 3.0.3"),
        (" - markupsafe==2.0.1\n + markupsafe==2.1.5", "pypi markupsafe 2.1.5"),
        ("  - Installing six (1.16.0)\n  • Updating idna (3.3 -> 3.4)", "pypi six 1.16.0, pypi idna 3.4"),
        ("+ @types/ms 0.7.31 (2.1.0 is available)\n+ ms 2.1.2", "npm @types/ms 0.7.31, npm ms 2.1.2"),
        ("shop@1.0.0 /shop\n└── ms@2.1.2", "npm ms 2.1.2"),
        ("npm http fetch GET 200 https://npm.example/@types/ms/-/ms-0.7.31.tgz 77ms", "npm @types/ms 0.7.31"),
        (
            "Successfully set up CPython (3.12.9)\nnode: v20.1.0",
            "language python 3.12.9, language node 20.1.0",
        ),
        ("Image: ubuntu-24.04\nVersion: 20250302.1.0", "image runner image ubuntu-24.04 20250302.1.0"),
        (
            "Download action repository 'actions/checkout@v4' (SHA:11bd71901bbe5b1630ceea73d27597364c9af683)",
            "action actions/checkout v4 at 11bd719",
        ),
        ("assert total==1.5\n+ echo 1.5", ""),
    ],
)
def test_versions_are_read_from_what_installers_and_runners_print(output, wanted):
    assert ", ".join(f"{v.part} {v.name} {v.version}" for v in read_versions(stamped(output))) == wanted
