"""The usual way: Scrapy's ImagesPipeline, then imagehash.phash, then a timm ResNet-50.

Usage: python benchmarks/stock_recipe.py FOLDER STORE
"""

import sys
from collections.abc import AsyncIterator
from pathlib import Path

import imagehash
import timm
import torch
from PIL import Image
from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess
from torchvision.datasets import ImageFolder

RASTERS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")  # the pipeline cannot open SVG


class Folder(Spider):
    name = "folder"
    folder: Path

    async def start(self) -> AsyncIterator[dict[str, list[str]]]:
        for file in sorted(self.folder.rglob("*")):
            if file.suffix.lower() in RASTERS:
                yield {"image_urls": [file.resolve().as_uri()]}


def main(folder: Path, store: Path) -> None:
    pipelines = {"scrapy.pipelines.images.ImagesPipeline": 1}
    servers = {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
    process = AsyncCrawlerProcess({"ITEM_PIPELINES": pipelines, "IMAGES_STORE": store, "LOG_LEVEL": "ERROR", **servers})
    process.crawl(Folder, folder=folder)
    process.start()

    hashes = {imagehash.phash(Image.open(file)) for file in store.glob("full/*.jpg")}

    network = timm.create_model("resnet50", num_classes=23).eval()  # random weights take as long as trained ones
    pictures = ImageFolder(store, timm.data.create_transform(224))
    with torch.inference_mode():
        answers = [network(batch).argmax(1) for batch, _ in torch.utils.data.DataLoader(pictures, 32, num_workers=2)]
    print(f"{sum(map(len, answers))} images, {len(hashes)} hashes")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
