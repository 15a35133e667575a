"""A web service that makes social cards: /card.png?title=Hello&subtitle=world

python card_service.py 8000

`application` is plain WSGI, so `gunicorn card_service:application` serves it too.
"""

import io
import sys
from socketserver import ThreadingMixIn
from urllib.parse import parse_qsl
from wsgiref.simple_server import WSGIServer, make_server
from wsgiref.types import StartResponse, WSGIEnvironment

import screentone

# It is compiled once. Each request only bakes its own words, and threads draw at the same time.
CARD = screentone.Shader.open("card")


def application(request: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
    def answer(status: str, kind: str, body: bytes) -> list[bytes]:
        start_response(status, [("Content-Type", kind), ("X-Content-Type-Options", "nosniff")])
        return [body]

    if request["PATH_INFO"] != "/card.png":
        return answer("404 Not Found", "text/plain; charset=utf-8", b"Ask for /card.png?title=Hello\n")
    query = dict(parse_qsl(request.get("QUERY_STRING", "")))
    # A visitor's words are values, and never become part of the source.
    values = {name: query.get(name, "") for name in CARD.texts}
    png = io.BytesIO()
    try:
        CARD.save(png, size=(1200, 630), values=values, timeout=5)
    except screentone.Error as error:
        return answer("400 Bad Request", "text/plain; charset=utf-8", f"{error}\n".encode())
    return answer("200 OK", "image/png", png.getvalue())


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


def main(port: str = "8000") -> None:
    with make_server("127.0.0.1", int(port), application, Server) as server:
        print(f"http://127.0.0.1:{server.server_port}/card.png?title=Hello", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
