"""Loopback servers over FOLDER/served, for the user etl with the password "open sesame".

Usage: servers.py FOLDER NAME...

Each NAME is ftp, ftps (which insists on AUTH TLS), sftp, sftp_password (only for root), http, http2, https, smtp or
proxy (which tunnels to this host, whatever the name). It prints their ports, and ends with its input.
Some misbehave on request: FOLDER/listing replaces FTP's listing, and a file with "cut" in its name arrives short.
"""

import base64
import email
import email.policy
import json
import logging
import os
import pathlib
import socket
import subprocess
import sys
import threading

folder = pathlib.Path(sys.argv[1])
served = folder / "served"
ports = {}


def record(name, entry):
    with open(folder / name, "a", encoding="ascii") as file:
        file.write(json.dumps(entry) + "\n")


def certificate():
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test", "-addext",
                    "subjectAltName=IP:127.0.0.1", "-keyout", folder / "tls.key", "-out", folder / "tls.crt"],
                   check=True, capture_output=True)
    return str(folder / "tls.crt"), str(folder / "tls.key")


def serve_ftp(listener, name):
    from pyftpdlib import authorizers, handlers, ioloop, servers

    base = handlers.TLS_FTPHandler if name == "ftps" else handlers.FTPHandler

    class Handler(base):
        authorizer = authorizers.DummyAuthorizer()
        auth_failed_timeout = 0
        tls_control_required = tls_data_required = True

        def ftp_NLST(self, path):
            if not (folder / "listing").exists():
                return super().ftp_NLST(path)
            return self.push_dtp_data((folder / "listing").read_bytes(), cmd="NLST")

        def ftp_SIZE(self, path):
            return self.respond("213 99999") if "cut" in os.path.basename(path) else super().ftp_SIZE(path)

    class PatientData(handlers.TLS_DTPHandler):
        # pyftpdlib hangs up on a client that, like curl, starts its handshake before it asks for a transfer.
        def readable(self):
            return (self.receive or self._initialized) and super().readable()

    if name == "ftps":
        Handler.dtp_handler = PatientData
        Handler.certfile, Handler.keyfile = certificate()
    Handler.authorizer.add_user("etl", "open sesame", str(served), perm="elradfmw")
    return servers.FTPServer(listener, Handler, ioloop=ioloop.IOLoop()).serve_forever


def sshd_for_password():
    """sshd takes passwords only from the machine's accounts, so it is shown a list of its own."""
    digest = subprocess.check_output(["openssl", "passwd", "-6", "open sesame"], text=True).strip()
    (folder / "passwd").write_text(f"sshd:x:65533:65534::/run/sshd:/bin/false\netl:{digest}:65534:65534::/:/bin/sh\n")
    folder.chmod(0o711)
    os.chown(served, 65534, 65534)
    return ["unshare", "--mount", "sh", "-c", 'mount --bind "$0" /etc/passwd && exec "$@"', folder / "passwd",
            "/usr/sbin/sshd", "-o", "PasswordAuthentication=yes", "-o", "DisableForwarding=yes",
            "-o", f"ForceCommand=internal-sftp -d {served}"]


def serve_sftp(listener, name):
    for key in "host_key", "user_key", "other_key":
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", folder / key], check=True)
    (folder / "sshd.conf").write_text(
        f"HostKey {folder}/host_key\nAuthorizedKeysFile {folder}/user_key.pub\nStrictModes no\nUsePAM no\n"
        f"PasswordAuthentication no\nKbdInteractiveAuthentication no\nSubsystem sftp internal-sftp -d {served}\n")
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    sshd = sshd_for_password() if name == "sftp_password" else ["/usr/sbin/sshd"]

    def accept():
        while True:
            with listener.accept()[0] as connection:
                subprocess.Popen([*sshd, "-i", "-E", folder / "sshd.log", "-f", folder / "sshd.conf"],
                                 stdin=connection, stdout=connection)

    return accept


def serve_http(listener, name):
    import http.server
    import ssl
    import urllib.parse

    class Handler(http.server.BaseHTTPRequestHandler):
        def answer(self, status, body=b"", **headers):
            self.send_response(status)
            for header, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(header, str(value))
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            record("http.jsonl", {"server": name, "method": self.command, "path": self.path, **self.headers})
            path = urllib.parse.unquote(self.path.split("?")[0])[1:]
            if path.startswith("moved/"):
                return self.answer(302, b"gone", Location=f"http://127.0.0.1:{ports['http2']}/{path[6:]}")
            secret = "Basic " + base64.b64encode(b"etl:open sesame").decode()
            if path.startswith("secret") and self.headers["Authorization"] != secret:
                return self.answer(401)
            if self.command != "GET":
                (served / path).write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
                return self.answer(201, b"thanks")
            if not (served / path).is_file():
                return self.answer(404, b"no such page")
            return self.answer(200, (served / path).read_bytes(), **{"Content-Length": 99999} if "cut" in path else {})

        do_PUT = do_POST = do_GET

        def log_message(self, *_):
            pass

    server = http.server.HTTPServer(listener.getsockname(), Handler, bind_and_activate=False)
    server.socket = listener
    if name == "https":
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*certificate())
        server.socket = context.wrap_socket(listener, server_side=True)
    return server.serve_forever


def serve_proxy(listener, _name):
    import http.server
    import select

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_CONNECT(self):
            with socket.create_connection(("127.0.0.1", int(self.path.rsplit(":", 1)[1]))) as server:
                self.send_response(200)
                self.end_headers()
                while True:
                    ready = select.select([self.connection, server], [], [])[0][0]
                    data = ready.recv(65536)
                    if not data:
                        return
                    (self.connection if ready is server else server).sendall(data)

        def log_message(self, *_):
            pass

    proxy = http.server.ThreadingHTTPServer(listener.getsockname(), Handler, bind_and_activate=False)
    proxy.socket = listener
    return proxy.serve_forever


def serve_smtp(listener, _name):
    import asyncio
    from aiosmtpd.smtp import SMTP

    class Mailbox:
        async def handle_DATA(self, _server, _session, envelope):
            message = email.message_from_bytes(envelope.content, policy=email.policy.default)
            record("mail.jsonl", {
                "recipients": envelope.rcpt_tos,
                "text": message.get_body().get_content().replace("\r\n", "\n"),
                "files": {part.get_filename(): part.get_content().decode("latin-1") for part in message.iter_attachments()},
                **{header: str(value) for header, value in message.items()},
            })
            return "250 OK"

    loop = asyncio.new_event_loop()
    loop.run_until_complete(loop.create_server(lambda: SMTP(Mailbox(), hostname="localhost", loop=loop), sock=listener))
    return loop.run_forever


logging.disable()
served.mkdir(exist_ok=True)
for wanted in sys.argv[2:]:
    bound = socket.create_server(("127.0.0.1", 0))
    ports[wanted] = bound.getsockname()[1]
    serve = {"ftp": serve_ftp, "sft": serve_sftp, "htt": serve_http, "smt": serve_smtp, "pro": serve_proxy}[wanted[:3]]
    threading.Thread(target=serve(bound, wanted), daemon=True).start()
print(json.dumps(ports), flush=True)
sys.stdin.read()
