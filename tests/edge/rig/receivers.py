"""A mail server and a webhook receiver that append what they get to mail.jsonl and hooks.jsonl in FOLDER.

Usage: receivers.py FOLDER MAIL_PORT HOOK_PORT

With FOLDER/mail.crt, the mail server insists on STARTTLS and on the user etl with the password "open sesame".
While FOLDER/refuse exists, both refuse everything.
"""

import asyncio
import email
import email.policy
import http.server
import json
import logging
import pathlib
import ssl
import sys
import threading

from aiosmtpd.smtp import SMTP, AuthResult

folder = pathlib.Path(sys.argv[1])


def record(name, entry):
    with open(folder / name, "a", encoding="ascii") as file:
        file.write(json.dumps(entry) + "\n")


class Mailbox:
    async def handle_DATA(self, _server, _session, envelope):
        if (folder / "refuse").exists():
            return "451 Try again later"
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        record("mail.jsonl", {
            "to": envelope.rcpt_tos,
            "headers": message.keys(),
            "subject": str(message["Subject"]),
            "text": message.get_content().replace("\r\n", "\n"),
            "ascii": envelope.content.isascii(),
        })
        return "250 OK"


class Hook(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        refused = (folder / "refuse").exists()
        if not refused:
            record("hooks.jsonl", {"path": self.path, "key": self.headers["Idempotency-Key"], **body})
        self.send_response(500 if refused else 204)
        self.end_headers()

    def log_message(self, *_):
        pass


class HookServer(http.server.HTTPServer):
    allow_reuse_port = True


def mail_options():
    if not (folder / "mail.crt").exists():
        return {}
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "mail.crt", folder / "mail.key")

    def check(_server, _session, _envelope, _mechanism, login):
        return AuthResult(success=(login.login, login.password) == (b"etl", b"open sesame"), handled=False)

    return {"tls_context": context, "require_starttls": True, "auth_required": True, "authenticator": check}


async def main():
    threading.Thread(target=HookServer(("127.0.0.1", int(sys.argv[3])), Hook).serve_forever, daemon=True).start()
    options = mail_options()
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(Mailbox(), hostname="localhost", **options), "127.0.0.1", int(sys.argv[2]), reuse_port=True)
    (folder / "ready").touch()
    await server.serve_forever()


logging.disable()
asyncio.run(main())
