"""Why a download failed, in a user's words."""

from scrapy import exceptions
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

_CAUSES = {
    exceptions.CannotResolveHostError: "no such host",
    exceptions.DownloadConnectionRefusedError: "the connection was refused",
    exceptions.DownloadTimeoutError: "no complete answer in time",
    exceptions.DownloadCancelledError: "the answer is over the size limit",
    exceptions.ResponseDataLossError: "the answer was cut short",
}


def cause_of(failure: Failure) -> str:
    error = failure.value
    if isinstance(error, HttpError):
        return f"HTTP {error.response.status}"
    if "certificate" in str(error).lower():
        return "its TLS certificate could not be verified"
    general = str(error) or type(error).__name__
    return next((cause for kind, cause in _CAUSES.items() if isinstance(error, kind)), general)
