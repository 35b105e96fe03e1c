FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY requirements.lock pyproject.toml README.md LICENSE CREDITS.md ./
COPY analysis analysis
COPY locale locale
COPY screening screening
COPY static static
COPY templates templates
RUN python -m venv /opt/sightline \
    && /opt/sightline/bin/pip install --no-cache-dir --constraint requirements.lock .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home sightline && install -d -o sightline -m 700 /data
COPY --from=build /opt/sightline /opt/sightline
ENV PATH=/opt/sightline/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    SIGHTLINE_DATA=/data \
    SIGHTLINE_HOST=0.0.0.0 \
    SIGHTLINE_PORT=8000
USER sightline
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["sightline", "serve"]
