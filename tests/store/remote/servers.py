"""Real git servers on loopback. Import the fixtures that a test file needs.

`over_http`, `over_https`, `over_ssh`, `over_git` and `over_path` each give a `Remote`: a new empty repository that
the test's user can reach and log in to. `remote` gives each of them in turn.
"""

import base64
import contextlib
import os
import re
import shutil
import socket
import socketserver
import ssl
import subprocess
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

import pytest

from tests.harness import git

USER = "robin"
PASSWORD = "tide" + "/table@" + "größe"
IN_URL = f"{USER}:{quote(PASSWORD, safe='')}@"


class Remote(NamedTuple):
    url: str
    folder: Path

    def commit(self, branch="main"):
        return git(self.folder, "rev-parse", "-q", "--verify", f"refs/heads/{branch}", check=False)

    def hook(self, name, script):
        path = self.folder / "hooks" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)


def unavailable(reason):
    (pytest.fail if os.environ.get("AMEM_TEST_REQUIRE_ALL") == "1" else pytest.skip)(reason)


def program(name):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
    return found if found and os.name == "posix" else unavailable(f"needs the {name} program")


@cache
def _has_reftable(git_program):
    version = subprocess.run([git_program, "--version"], capture_output=True, text=True).stdout
    return [int(number) for number in re.findall(r"\d+", version)[:2]] >= [2, 45]


@pytest.fixture
def new_git(monkeypatch):
    """Puts a git that knows the reftable format on the PATH: the one in AMEM_TEST_NEW_GIT, or else the system's."""
    if folder := os.environ.get("AMEM_TEST_NEW_GIT"):
        monkeypatch.setenv("PATH", folder, prepend=os.pathsep)
    if not _has_reftable(program("git")):
        pytest.skip("needs git 2.45 or newer, in the folder that AMEM_TEST_NEW_GIT names")


@pytest.fixture
def without_git(monkeypatch):
    """Hides git from amem only. The tests and their servers still need it."""
    monkeypatch.setattr("agent_mem.store.git_program.find_git", lambda: "")


@pytest.fixture(params=["git", "dulwich"])
def either_client(request):
    if request.param == "dulwich":
        request.getfixturevalue("without_git")


def bare_repository(parent, name="memory.git"):
    program("git")
    git(parent, "init", "-q", "--bare", "--template=", "-b", "main", name)
    return parent / name


def save_login(home, url, password=PASSWORD):
    """Saves the login in git's own `store` helper. Returns its file."""
    parts = urlsplit(url)
    git(home, "config", "--global", "credential.helper", "store")
    path = home / ".git-credentials"
    path.write_text(f"{parts.scheme}://{USER}:{quote(password, safe='')}@{parts.netloc}\n")
    return path


@contextlib.contextmanager
def listening(handler, tls=None):
    """Serves on a free port, and yields that port."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def per_connection(*command):
    """Runs the command for each connection, as inetd does, so there is no daemon to wait for or to leave behind."""

    def handle(connection, address, server):
        subprocess.run(command, stdin=connection, stdout=connection, stderr=subprocess.DEVNULL, timeout=60)

    return listening(handle)


def http_backend(root):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.body()
            if self.headers["Authorization"] != "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode():
                self.answer(401, {"WWW-Authenticate": 'Basic realm="memory"'}, b"")
                return
            path, _, query = self.path.partition("?")
            variables = {
                "PATH": os.environ["PATH"],
                "GIT_PROJECT_ROOT": str(root),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
                "REMOTE_USER": USER,
                "REQUEST_METHOD": self.command,
                "PATH_INFO": unquote(urlsplit(path).path),
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            }
            output = subprocess.run(["git", "http-backend"], input=body, env=variables, capture_output=True).stdout
            top, _, content = output.partition(b"\r\n\r\n")
            headers = dict(line.split(": ", 1) for line in top.decode().splitlines())
            self.answer(int(headers.pop("Status", "200")[:3]), headers, content)

        do_POST = do_GET

        def body(self):
            if self.headers["Transfer-Encoding"] != "chunked":
                return self.rfile.read(int(self.headers.get("Content-Length", 0)))
            chunks = []
            while not chunks or chunks[-1]:
                chunks.append(self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2])
            return b"".join(chunks)

        def answer(self, status, headers, content):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(content)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *arguments):
            pass

    return Handler


@pytest.fixture
def over_path(tmp_path):
    folder = bare_repository(tmp_path)
    return Remote(str(folder), folder)


def with_login(request, url):
    """Without git no credential helper is asked, so the login has to be in the address."""
    has_no_git = (
        getattr(request.node, "callspec", None) and request.node.callspec.params.get("either_client") == "dulwich"
    )
    return url.replace("//", f"//{IN_URL}") if has_no_git else url


@pytest.fixture
def over_http(request, tmp_path, home):
    folder = bare_repository(tmp_path)
    with listening(http_backend(tmp_path)) as port:
        url = f"http://127.0.0.1:{port}/{folder.name}"
        save_login(home, url)
        yield Remote(with_login(request, url), folder)


@pytest.fixture
def over_https(request, tmp_path, home):
    folder = bare_repository(tmp_path)
    key, certificate = tmp_path / "tls.key", tmp_path / "tls.crt"
    arguments = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=memory"
    names = ("-addext", "subjectAltName=IP:127.0.0.1")
    command = [program("openssl"), *arguments.split(), *names, "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    git(home, "config", "--global", "http.sslCAInfo", certificate)
    with listening(http_backend(tmp_path), tls) as port:
        url = f"https://127.0.0.1:{port}/{folder.name}"
        save_login(home, url)
        yield Remote(with_login(request, url), folder)


@pytest.fixture
def over_git(tmp_path):
    folder = bare_repository(tmp_path)
    options = ("--inetd", "--export-all", "--enable=receive-pack", "--log-destination=none", f"--base-path={tmp_path}")
    with per_connection("git", "daemon", *options) as port:
        yield Remote(f"git://127.0.0.1:{port}/{folder.name}", folder)


@pytest.fixture
def ssh_folder(tmp_path, monkeypatch):
    """Holds the client's settings. ssh finds the real home folder whatever HOME says, so it is told not to look."""
    program("ssh")
    folder = tmp_path / "ssh"
    folder.mkdir()
    (folder / "config").write_text(
        f"IdentityFile {folder}/user\nIdentitiesOnly yes\nIdentityAgent none\nKexAlgorithms curve25519-sha256\n"
        f"UserKnownHostsFile {folder}/known_hosts\nGlobalKnownHostsFile /dev/null\n"
    )
    monkeypatch.setenv("GIT_SSH_COMMAND", f"ssh -F {folder}/config")
    return folder


@pytest.fixture
def over_ssh(tmp_path, ssh_folder):
    sshd = program("sshd")
    if os.getuid() == 0:
        # Run as root, sshd wants this empty folder, which its service would have made.
        os.makedirs("/run/sshd", mode=0o755, exist_ok=True)
    folder = bare_repository(tmp_path, "robin's memory.git")
    for name in ("host", "user"):
        subprocess.run([program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", ssh_folder / name], check=True)
    shutil.copy(ssh_folder / "user.pub", ssh_folder / "authorized_keys")
    (ssh_folder / "sshd_config").write_text(
        f"HostKey {ssh_folder}/host\nAuthorizedKeysFile {ssh_folder}/authorized_keys\nStrictModes no\nUsePAM no\n"
        "PasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\nDisableForwarding yes\n"
        f'AcceptEnv GIT_PROTOCOL\nSetEnv HOME={ssh_folder} "PATH={os.environ["PATH"]}"\n'
        'ForceCommand git shell -c "$SSH_ORIGINAL_COMMAND"\n'
    )
    with per_connection(sshd, "-i", "-e", "-f", ssh_folder / "sshd_config") as port:
        (ssh_folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {(ssh_folder / 'host.pub').read_text()}")
        yield Remote(f"ssh://127.0.0.1:{port}{quote(str(folder))}", folder)


@pytest.fixture(params=["path", "http", "ssh", "git"])
def remote(request):
    return request.getfixturevalue(f"over_{request.param}")


@pytest.fixture
def closed_port():
    """A port that this process holds, and that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def silent_port():
    """A port that accepts connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as held:
        yield held.getsockname()[1]
