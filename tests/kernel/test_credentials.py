import pytest

from bot.kernel.redact import MARK, holds_secret, redact

VALUES = [
    "k3(v9x!2m@qz7w$e5r^t8y&u1",
    "Xy;Zq8vN3xK7",
    "*Zq8vN3xK7",
    "kqzvwmxnbhgt",
    "$2b$Zq8vN3",
    "{Zq8v%N3xK",
]
IN_FILES = [
    ("a.py", "SECRET_KEY = '@@'"),
    ("a.py", 'SECRET_KEY: str = b"@@"'),
    ("a.py", 'SECRET_KEY = (\n    "abcd"\n    "@@"\n)'),
    ("a.py", 'SECRET_KEY = """\n@@\n"""'),
    ("a.py", 'SECRET_KEY = "it\\"s @@"'),
    ("a.py", 'KEY = os.environ.get("SECRET_KEY", "@@")'),
    ("a.py", 'SECRET_KEY = env("DJANGO", default="@@")'),
    ("a.py", 'app.config["STRIPE_KEY"] = "@@"'),
    ("a.py", 'DATABASES = {"USER": "shop", "PASSWORD": "@@"}'),
    ("a.py", 'connect(user="shop", passwd="@@")'),
    ("a.py", 'DSN = "host=db password=@@"'),
    ("a.js", "const apiKey = process.env.API_KEY || `@@`;"),
    ("a.go", 'dbPassword := "@@"'),
    ("A.java", 'source.setPassword("@@");'),
    ("a.php", "define('DB_PASSWORD', '@@');"),
    ("a.yml", "db:\n  password: @@\n  port: 1"),
    ("a.yml", "- name: DB_PASSWORD\n  value: @@"),
    ("a.yml", "secret: |\n  @@\nport: 1"),
    ("a.ini", "smtp_pass = two words @@"),
    ("a.properties", "spring.datasource.password=@@"),
    (".env", "export DB_PASSWORD_PROD=@@"),
    ("pom.xml", "<password>@@</password>"),
    ("Dockerfile", "ENV PGPASSWORD @@"),
]
IN_LOGS = [
    "bad setting DB_PASSWORD=@@",
    "Server=db;Uid=sa;Pwd=@@;",
    "app:@@@tcp(db:3306)/shop",
    "Command '['mysql', '--password', '@@']' returned 1.",
    "{'Cookie': 'theme=dark; sid=@@'}",
    '{\\"client_secret\\": \\"@@\\"}',
    "+ deploy --password @@ --fast",
]


@pytest.mark.parametrize(("path", "form"), [*IN_FILES, *(("", form) for form in IN_LOGS)])
def test_a_value_is_masked_by_its_name_whatever_its_characters(path, form):
    for value in VALUES:
        text = form.replace("@@", value, 1)
        masked = redact(text, path=path)
        assert MARK in masked and value[-5:] not in masked
        assert masked.count("\n") == text.count("\n")
        assert redact(masked, path=path) == masked


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "token = tokens[0]\nlogin(password=pw1, token=tok)"),
        ("a.py", 'SECRET_KEY = os.environ["SECRET_KEY"]\nTOKEN = os.getenv("GH")'),
        ("a.py", 'fields = ["password", "email"]\nPASSWORD_FILE = "/run/db"'),
        ("a.py", 'password = input("Password: ") or ask("again")'),
        ("a.py", 'CACHE_KEY = "user_profile_v2_2024"'),
        ("a.yml", "token: ${{ secrets.TOKEN }}\nid-token: write\nsecrets:\n  - db"),
        (
            "pyproject.toml",
            'dependencies = ["google-auth==2.1.0", "tiktoken>=0.5", "python-secrets==23.4.1"]',
        ),
        ("requirements.txt", "google-auth==2.1.0\ntiktoken==0.5.1"),
        ("package.json", '{\n  "jsonwebtoken": "^8.5.1",\n  "next-auth": "4.24.5"\n}'),
        ("", "--- PASS: TestLogin (0.00s)\ntests/test_auth.py::test_password PASSED"),
    ],
)
def test_what_only_mentions_a_secret_stays(path, text):
    assert redact(text, path=path) == text


def test_a_name_made_of_words_is_no_key():
    assert not holds_secret('REDIS_KEY = "user_profile_v2_2024"\nTHEME_KEY = "app.settings.v2.theme"')
    assert holds_secret('MAPS_KEY = "Zq8Lm3Vx9Rt2Wp7Kd4Hn"')
