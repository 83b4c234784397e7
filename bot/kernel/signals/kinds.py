"""Whether a cause lies in the code, in its configuration, or in the machines that ran it."""

import re

from bot.kernel.signals.failure import Kind
from bot.kernel.signals.rule import Finding

# These patterns are also parts of rules, so they keep to what RE2 and `re` share.
NETWORK = (
    r"connection (?:was )?(?:reset|refused|timed out|aborted|closed by|broken)|connect(?:ion)? timeout"
    r"|tls handshake timeout|i/o timeout|(?:read|connect|operation|request) timed out"
    r"|\be(?:connreset|connaborted|connrefused|timedout|ai_again|notfound|netunreach|hostunreach|sockettimedout)\b"
    r"|socket hang up|could(?:n't| not) (?:resolve (?:host|proxy)|connect to)|failed to connect to"
    r"|temporary failure (?:in name resolution|resolving)|name or service not known|no such host"
    r"|network is unreachable|no route to host|(?:unknownhost|sockettimeout)exception:"
    r"|bad gateway|service (?:temporarily )?unavailable|gateway time-?out|too many requests|toomanyrequests"
    r"|(?:http|status|code|error|response|returned)[a-z/ :=]{0,16}(?:[12]\.?[01]? )?(?:50[234]|429)\b"
    r"|(?:http|status|response)[a-z/ :=]{0,16}500 |500 (?:internal )?server error"
    r"|rate limit (?:exceeded|reached)|(?:exceeded|reached) [a-z ]{0,20}rate limit|max retries exceeded"
    r"|remote end (?:hung up|closed)|early eof|rpc failed;|incompleteread|spurious network error"
    r"|network (?:error|timeout|connectivity)|hash sum mismatch"
    r"|client\.timeout exceeded|stream error: stream id|empty reply from server|transfer closed with"
    r"|ssl_error_syscall|unexpected_eof_while|gnutls recv error|premature end of content-length"
    r"|unable to (?:connect to|resolve host)|secondary rate limit|rate.limited|(?:read|open|connect)timeout\b"
    r"|connection (?:was )?(?:lost|closed unexpectedly)|cache service responded|server is overloaded"
)
EXHAUSTED = (
    r"no space left on device|\benospc\b|not enough space on the disk|disk quota exceeded|out of memory"
    r"|memoryerror:|cannot allocate memory|oomkilled|signal:? (?:killed|9\b)|\bsigkill\b"
    r"|killed signal terminated|(?:code|status|with|error):? '?1(?:37|43)\b|daemon disappeared unexpectedly"
    r"|cannot connect to the docker daemon|could not get lock|java heap space|gc overhead limit"
    r"|storage quota has been hit"
)
TIMING = (
    r"timed out(?:$|[.!]| (?:after|waiting|in|while))|timeout of \d+ ?m?s|timeout \d+ms exceeded"
    r"|exceeded timeout|deadline exceeded|(?:not|n't) (?:complete|finish|respond)[a-z]* (?:in time|within)"
    r"|timeout(?:error|exception|expired):|failed: timeout|timeout (?:exceeded|waiting)"
    r"|not invoked within (?:the|timeout)"
)
_INFRA = re.compile(f"{NETWORK}|{EXHAUSTED}|{TIMING}")
_CONFIG = re.compile(
    r"no module named '?\w+(?:'|$)|classnotfoundexception|noclassdeffounderror|command not found"
    r"|permission (?:to \S+ )?denied|\beacces\b|unauthori[sz]ed|forbidden|not accessible by|bad credentials"
    r"|authentication (?:failed|required)|could not (?:load|read) (?:credentials|username)|\b40[13]\b"
    r"|(?:token|secret|credentials?|variable|api.key)\b.{0,40}(?:not set|missing|required|invalid|not found)"
    r"|unsupported (?:class file|engine)|requires? (?:go|node|python|rustc|ruby|java|php)\b|lock ?file"
    r"|change ?log|signed-off-by|commit message|(?:pr|pull request) title|licen[cs]e header|vulnerabilit"
    r"|(?:load|read|parse|invalid) config|err_require_esm|could not (?:find|resolve) (?:artifact|dependenc)"
)
EXPECTATION = re.compile(r"\b(?:assert\w*|expect\w*|want|should)\b")
NO_SUCH_NAME = re.compile(
    r"(?i)cannot import name|has no attribute|name '\w+' is not defined"
    r"|undefined name|cannot find (?:symbol|name)"
)
"""The name may be anything, such as `IncompleteReadError` or `API_KEY`, and says nothing of the kind."""
_STATUS = re.compile(r"\b[45]\d\d\b[a-z ]*")


def kind_of(finding: Finding) -> Kind:
    """A rule knows its tool's usual kind; the message may show that this time it is another."""
    text = f"{finding.code or ''}: {finding.message}".lower()
    if NO_SUCH_NAME.search(text):
        return "code"
    compared = EXPECTATION.search(text)
    # A test that gets a 503 where it expects a 200 has found a bug, not an outage.
    if finding.kind == "infra" or is_infra(_STATUS.sub("", text) if compared else text):
        return "infra"
    return "config" if _CONFIG.search(text) and not compared else finding.kind


def is_infra(text: str) -> bool:
    return _INFRA.search(text.lower()) is not None
