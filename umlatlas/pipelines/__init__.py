"""The way of an image from a spider to the index: Scrapy item pipelines, and the processes that decode for them."""
