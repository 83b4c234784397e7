"""Runs one job's steps for real, and writes the log that Actions would."""

import io
import os
import platform
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import yaml

from bot.playground.actions.expressions import Unsupported, expand, holds
from bot.playground.bare import ENVIRONMENT
from bot.playground.state import Artifact, Check, Clock, Json, Run

_COMMAND = re.compile(r"::(error|warning|notice|group|endgroup)(?: (.*?))?::(.*)")
_LEVELS = {"error": "failure", "warning": "warning", "notice": "notice"}
_SHELLS = {
    None: "bash -e {0}",
    "bash": "bash --noprofile --norc -e -o pipefail {0}",
    "sh": "sh -e {0}",
    "python": "python {0}",
}
_TOOL_CACHE = f"/opt/hostedtoolcache/Python/{platform.python_version()}/x64"
_MAX_ANNOTATIONS = 10
_EVO = Path(__file__).parents[3]
"""What `uses: OWNER/evo@REF` means here: this source tree."""
_ORIGIN = '[remote "origin"]\n\turl = {url}\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n'


class Cancelled(Exception):
    """The job ran out of time, or the playground is stopping."""


def install_python(tools: Path) -> None:
    """Give steps this interpreter. A symbolic link would lose its virtual environment."""
    tools.mkdir()
    for name in ("python", "python3"):
        (tools / name).write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
        (tools / name).chmod(0o755)


class Runner:
    def __init__(self, run: Run, check: Check, tools: Path, clock: Clock, stopping: threading.Event) -> None:
        self._run, self._check, self._tools, self._clock, self._stopping = run, check, tools, clock, stopping
        self._job: Json = run.definition["jobs"][check.job]
        self._home = Path(tempfile.mkdtemp(dir=tools.parent, prefix="runner-")).resolve()
        self._workspace = self._home / "work" / run.suite.repo.name / run.suite.repo.name
        self._temp = self._home / "work" / "_temp"
        self._lines: list[str] = []
        self._exported: dict[str, str] = {}
        self._outputs: dict[str, str] = {}
        self._deadline = 0.0

    def execute(self, context: Json) -> str:
        """Run the job and give its conclusion."""
        self._workspace.mkdir(parents=True)
        self._temp.mkdir()
        self._say("Current runner version: '2.328.0'", "##[group]Runner Image", "Image: ubuntu-24.04")
        self._say("##[endgroup]", f"Complete job name: {self._check.name}")
        machine = {"os": "Linux", "temp": str(self._temp)}
        repository = {"repository": {"default_branch": self._run.suite.repo.default_branch}}
        event = repository | context["github"]["event"]
        github = context["github"] | {"server_url": "https://github.com", "event": event}
        (summary := self._temp / "summary").touch()
        try:
            self._deadline = time.monotonic() + 60 * float(self._job.get("timeout-minutes", 360))
            passed = self._steps(
                self._job["steps"], context | {"steps": {}, "runner": machine, "github": github}
            )
            return "success" if passed else "failure"
        except Cancelled:
            self._say("##[error]The operation was canceled.")
            return "cancelled"
        except (Unsupported, OSError, AttributeError, KeyError, TypeError, ValueError) as error:
            self._say(f"##[error]{error}")
            return "failure"
        finally:
            self._say("Cleaning up orphan processes")
            self._check.log = "\ufeff" + "".join(self._lines)
            self._check.summary = summary.read_text(errors="replace")
            shutil.rmtree(self._home, ignore_errors=True)

    def _steps(self, steps: list[Json], context: Json, inherited: Json | None = None) -> bool:
        """Run a job's steps, or with `inherited` variables those of a composite action."""
        failed = False
        for number, step in enumerate(steps, start=1):
            context["env"] = self._declared(step, context, inherited or {})
            script = expand(step.get("uses") or step["run"], context)
            heading = "Run " + script.strip().partition("\n")[0]
            outcome = "skipped"
            if holds(step.get("if"), context, failed=failed):
                self._say(f"##[group]{heading}")
                passed = self._use(step, context) if "uses" in step else self._shell(step, script, context)
                outcome = "success" if passed else "failure"
            conclusion = "success" if outcome == "failure" and step.get("continue-on-error") else outcome
            failed |= conclusion == "failure"
            self._exported |= self._take("env")
            outputs, self._outputs = self._take("output") | self._outputs, {}
            context["steps"][step.get("id")] = {
                "outcome": outcome,
                "conclusion": conclusion,
                "outputs": outputs,
            }
            if inherited is None:
                shown = {"name": expand(step.get("name"), context) or heading, "number": number}
                self._check.steps.append(shown | {"status": "completed", "conclusion": conclusion})
        return not failed

    def _declared(self, step: Json, context: Json, inherited: Json) -> dict[str, str]:
        variables = self._run.definition.get("env", {}) | self._job.get("env", {}) | self._exported
        variables |= inherited | step.get("env", {})
        return {name: expand(value, context) for name, value in variables.items()}

    def _use(self, step: Json, context: Json) -> bool:
        action = step["uses"].partition("@")[0]
        if action == "actions/cache":  # there is nothing to restore, and its key would need hashFiles
            self._say("##[endgroup]", "Cache not found for input keys")
            return True
        given = {name: expand(value, context) for name, value in step.get("with", {}).items()}
        self._say("with:", *(f"  {name}: {value}" for name, value in given.items()), "##[endgroup]")
        if action == "actions/checkout":
            return self._checkout(given.get("ref"), shallow=given.get("fetch-depth") != "0")
        if action == "actions/upload-artifact":
            return self._upload(given)
        if action.startswith("./") or action.partition("/")[2] == "evo":
            return self._composite(self._workspace / action if action[0] == "." else _EVO, given, context)
        if "/setup-" not in action:
            raise Unsupported(f"The playground cannot run the action '{step['uses']}'.")
        if action == "actions/setup-python":
            self._say(f"Successfully set up CPython ({platform.python_version()})")
            self._outputs = {"python-path": str(self._tools / "python")}
        return True

    def _composite(self, folder: Path, given: dict[str, str], context: Json) -> bool:
        """Its steps have their own ids and inputs, and run although the job has failed."""
        action = yaml.safe_load((folder / "action.yml").read_bytes())
        if action["runs"]["using"] != "composite":
            raise Unsupported(f"The playground runs only composite actions, unlike '{action['name']}'.")
        defaults = {
            name: expand(each.get("default"), context) for name, each in action.get("inputs", {}).items()
        }
        github = context["github"] | {"action_path": str(folder)}
        inner = context | {"github": github, "inputs": defaults | given, "steps": {}}
        passed = self._steps(action["runs"]["steps"], inner, context["env"])
        self._outputs = {
            name: expand(each["value"], inner) for name, each in action.get("outputs", {}).items()
        }
        return passed

    def _checkout(self, ref: str | None, *, shallow: bool) -> bool:
        repo = self._run.suite.repo
        sha = repo.resolve(ref) if ref else self._run.checkout
        if not sha:
            self._say(f"##[error]A branch or tag with the name '{ref}' could not be found")
            return False
        git = self._workspace / ".git"
        (git / "objects" / "info").mkdir(parents=True, exist_ok=True)
        (git / "refs").mkdir(exist_ok=True)
        (git / "objects" / "info" / "alternates").write_text(f"{repo.git.path / 'objects'}\n")
        (git / "HEAD").write_text(f"{sha}\n")
        (git / "config").write_text(_ORIGIN.format(url=repo.git.path.as_uri()))
        if shallow:
            (git / "shallow").write_text(f"{sha}\n")
        self._say(f"Syncing repository: {repo.full_name}", f"Working directory is '{self._workspace}'")
        on_branch = not ref and self._run.event != "pull_request"
        place = ["-B", self._run.suite.branch] if on_branch else ["--detach"]
        done = subprocess.run(
            ["git", "checkout", "--force", *place, sha],
            cwd=self._workspace,
            env=ENVIRONMENT,
            capture_output=True,
        )
        self._say((done.stdout + done.stderr).decode(errors="replace").strip())
        return done.returncode == 0

    def _upload(self, given: dict[str, str]) -> bool:
        named = [self._workspace / line.strip() for line in given["path"].splitlines() if line.strip()]
        found = [match for path in named for match in path.parent.glob(path.name)]
        files = [file for path in found for file in (path, *path.rglob("*")) if file.is_file()]
        if not files:
            level = "error" if given.get("if-no-files-found") == "error" else "warning"
            self._say(f"##[{level}]No files were found with the provided path: {given['path']}.")
            return level != "error"
        root = os.path.commonpath([path if path.is_dir() else path.parent for path in found])
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for file in files:
                archive.write(file, file.relative_to(root))
        name = given.get("name", "artifact")
        self._run.artifacts.append(Artifact(name, buffer.getvalue(), created_at=self._clock.now()))
        self._say(f"Artifact {name} has been successfully uploaded!")
        return True

    def _shell(self, step: Json, script: str, context: Json) -> bool:
        if "action_path" not in context["github"]:  # a composite action takes none of the workflow's defaults
            defaults = [
                scope.get("defaults", {}).get("run", {}) for scope in (self._run.definition, self._job)
            ]
            step = defaults[0] | defaults[1] | step
        shell = _SHELLS.get(step.get("shell")) or step["shell"]
        self._say(*(f"\x1b[36;1m{line}\x1b[0m" for line in script.splitlines()))
        self._say(f"shell: /usr/bin/{shell}", "##[endgroup]")
        (self._temp / "step").write_text(script)
        with (self._temp / "printed").open("w+b") as printed:
            process = subprocess.Popen(
                [word.replace("{0}", str(self._temp / "step")) for word in shell.split()],
                cwd=self._workspace / expand(step.get("working-directory"), context),
                env=self._environment(context),
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=printed,
                start_new_session=True,
            )
            code = self._wait(process)
            printed.seek(0)
            for line in printed:
                self._relay(line.decode(errors="replace").rstrip("\r\n"))
        if code is None:
            raise Cancelled
        if code:
            self._relay(f"::error::Process completed with exit code {code}.")
        return code == 0

    def _wait(self, process: "subprocess.Popen[bytes]") -> int | None:
        while time.monotonic() < self._deadline and not self._stopping.is_set():
            with suppress(subprocess.TimeoutExpired):
                return process.wait(0.05)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        return None

    def _environment(self, context: Json) -> dict[str, str]:
        github = {key: value for key, value in context["github"].items() if key not in ("event", "token")}
        return {
            **ENVIRONMENT,
            **{name: value for name, value in os.environ.items() if name.startswith("PIP_")},
            **{f"GITHUB_{key.upper()}": str(value) for key, value in github.items()},
            "PATH": os.pathsep.join(
                [str(self._tools), str(Path(sys.executable).parent), ENVIRONMENT["PATH"]]
            ),
            "HOME": str(self._home),
            "LANG": "C.UTF-8",
            "CI": "true",
            "GITHUB_ACTIONS": "true",
            "GITHUB_WORKSPACE": str(self._workspace),
            "GITHUB_ENV": str(self._temp / "env"),
            "GITHUB_OUTPUT": str(self._temp / "output"),
            "GITHUB_STEP_SUMMARY": str(self._temp / "summary"),
            "RUNNER_OS": "Linux",
            "RUNNER_TEMP": str(self._temp),
            **context["env"],
        }

    def _take(self, name: str) -> dict[str, str]:
        """What a step appended to $GITHUB_ENV or $GITHUB_OUTPUT."""
        file = self._temp / name
        written = file.read_text() if file.exists() else ""
        file.unlink(missing_ok=True)
        entries = re.finditer(r"^([\w-]+)(?:=([^\n]*)|<<(\S+)\n(.*?)\n?^\3)$", written, re.M | re.S)
        return {entry[1]: entry[2] or entry[4] or "" for entry in entries}

    def _relay(self, line: str) -> None:
        command = _COMMAND.match(line)
        if not command:
            return self._say(line)
        kind, properties, message = command[1], command[2] or "", command[3].replace("%0A", "\n")
        self._say(*f"##[{kind}]{message}".split("\n"))
        if kind in _LEVELS and len(self._check.annotations) < _MAX_ANNOTATIONS:
            given = dict(re.findall(r"(\w+)=([^,]*)", properties))
            where = {"path": given.get("file", ".github"), "start_line": int(given.get("line", 1))}
            self._check.annotations.append(where | {"annotation_level": _LEVELS[kind], "message": message})
        return None

    def _say(self, *lines: str) -> None:
        """Log lines, with this machine's paths spelled as a hosted runner's."""
        time_of_day = self._clock.now().strftime("%Y-%m-%dT%H:%M:%S.%f0Z")
        for line in lines:
            hosted = line.replace(str(self._home), "/home/runner")
            for prefix in (sys.prefix, sys.base_prefix):
                hosted = hosted.replace(f"{prefix}/lib/python", f"{_TOOL_CACHE}/lib/python")
            self._lines.append(f"{time_of_day} {hosted}\n")
