# From the top of the checkout: docker build --file deploy/Dockerfile --tag umlatlas .
FROM python:3.11-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /var/lib/umlatlas umlatlas

RUN --mount=type=bind,target=/source pip install --no-cache-dir '/source[cluster,elasticsearch]'

USER umlatlas
WORKDIR /var/lib/umlatlas
ENV UMLATLAS_DATA=/var/lib/umlatlas/atlas PYTHONUNBUFFERED=1
ENTRYPOINT ["umlatlas"]
CMD ["worker"]
