# The server, with its archive in a volume. It does not start without a token.
#
#   docker build --tag unbraid .
#   export UNBRAID_TOKEN=$(openssl rand -hex 24)
#   docker run --env UNBRAID_TOKEN --volume unbraid:/data --publish 127.0.0.1:8000:8000 unbraid
#
# Options after the image's name go to `unbraid serve`, such as --allow-host chat.example.org.

FROM python:3.13-slim

COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir "/source[serve]" \
    && useradd --create-home --uid 1000 unbraid \
    && install --directory --owner unbraid --mode 700 /data

USER 1000
VOLUME /data
WORKDIR /data
EXPOSE 8000

HEALTHCHECK --start-period=60s CMD ["python", "-c", \
    "import httpx; httpx.get('http://127.0.0.1:8000/healthz', trust_env=False).raise_for_status()"]

# A published port reaches only a server that listens on all of the container's addresses.
ENTRYPOINT ["unbraid", "serve", "--db", "/data/chat.db", "--host", "0.0.0.0"]
