"""Scrapy spiders for folders, git repositories and web sites, and the process that runs them."""
