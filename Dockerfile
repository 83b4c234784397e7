FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/*

COPY . /usr/src/evo
RUN pip install --no-cache-dir --constraint /usr/src/evo/requirements.txt /usr/src/evo

RUN useradd --system --create-home --home-dir /var/lib/evo evo
USER evo
WORKDIR /var/lib/evo
ENV EVO_HOME=/var/lib/evo HOST=0.0.0.0
VOLUME /var/lib/evo
EXPOSE 3000

CMD ["evo", "serve"]
