"""Scrapy's own settings. Those of umlatlas reach a spider as UMLATLAS_* variables, umlatlas.toml or `-s UMLATLAS_*`."""

from importlib.metadata import version

from scrapy.settings import default_settings

from umlatlas.imaging.formats import MAX_BYTES

BOT_NAME = "umlatlas"
USER_AGENT = f"umlatlas/{version('umlatlas')} (collects UML diagrams; obeys robots.txt)"
SPIDER_MODULES = ["umlatlas.crawler.spiders"]
NEWSPIDER_MODULE = "umlatlas.crawler.spiders"
LOG_LEVEL = "INFO"

ITEM_PIPELINES = {
    "umlatlas.pipelines.recognise.Recognise": 100,
    "umlatlas.pipelines.examine.Examine": 200,
    "umlatlas.pipelines.store.Store": 300,
    "umlatlas.pipelines.deduplicate.Deduplicate": 400,
}

# Scrapy's defaults open two control ports, read any local file, and trust any certificate.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
DOWNLOAD_HANDLERS = dict.fromkeys(("file", "data", "ftp", "s3"))
DOWNLOAD_VERIFY_CERTIFICATES = True
COOKIES_ENABLED = False

ROBOTSTXT_OBEY = True
DOWNLOADER_MIDDLEWARES = {
    "umlatlas.crawler.middlewares.politeness.Politeness": 560,
    "umlatlas.crawler.middlewares.addresses.PublicAddressesOnly": 760,
}
CONCURRENT_REQUESTS_PER_DOMAIN = 4
TRANSFERS_AT_ONCE = 8
DOWNLOAD_SLOTS = {"git": {"concurrency": TRANSFERS_AT_ONCE}}
DOWNLOAD_TIMEOUT = 60
DOWNLOAD_MAXSIZE = MAX_BYTES
DOWNLOAD_WARNSIZE = 0
RESPONSE_MAX_ACTIVE_SIZE = 32 * 2**20
REDIRECT_MAX_TIMES = 10
METAREFRESH_MAXDELAY = 2  # a page that waits longer is meant to be read
RETRY_EXCEPTIONS = [  # Scrapy's list without time-outs: a response that trickles once will trickle again
    "scrapy.exceptions.DownloadConnectionRefusedError",
    "scrapy.exceptions.DownloadFailedError",
    "scrapy.exceptions.ResponseDataLossError",
]


def _without(components: dict[str, int], *modules: str) -> dict[str, int]:
    return {path: order for path, order in components.items() if path.split(".")[-2] not in modules}


# Scrapy imports even a component that is set to None, which for these takes a fifth of a second.
EXTENSIONS_BASE = _without(default_settings.EXTENSIONS_BASE, "telnet", "remote_control")
DOWNLOADER_MIDDLEWARES_BASE = _without(default_settings.DOWNLOADER_MIDDLEWARES_BASE, "cookies", "robotstxt")
