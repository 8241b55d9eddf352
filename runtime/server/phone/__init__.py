"""The web phone: one page that makes calls through the JSON routes."""

from flask import Blueprint


def blueprint(speech: bool = False) -> Blueprint:
    return Blueprint("phone", __name__)
