"""The web phone: one static page that makes calls through the JSON routes."""

from pathlib import Path

from flask import Blueprint, Response, abort

FOLDER = Path(__file__).parent
ASSETS = {
    "phone.js": "text/javascript",
    "microphone.js": "text/javascript",
    "view.js": "text/javascript",
    "stream.js": "text/javascript",
    "capture.js": "text/javascript",
    "phone.css": "text/css",
}
HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'self'",
    "Referrer-Policy": "no-referrer",  # the page's URL may hold the token
}


def blueprint(speech: bool = False, hands_free: bool = False) -> Blueprint:
    """With `speech`, the page shows its push-to-talk button, and likewise with `hands_free`."""
    routes = Blueprint("phone", __name__)
    page = (FOLDER / "phone.html").read_text(encoding="utf-8")
    if speech:
        page = page.replace('id="talk" hidden', 'id="talk"')
    if hands_free:
        page = page.replace('id="hands-free" hidden', 'id="hands-free"')

    @routes.get("/")
    def phone() -> Response:
        return Response(page, headers=HEADERS, mimetype="text/html")

    @routes.get("/phone/<name>")
    def asset(name: str) -> Response:
        if name not in ASSETS:
            abort(404)
        return Response((FOLDER / name).read_bytes(), headers=HEADERS, mimetype=ASSETS[name])

    return routes
