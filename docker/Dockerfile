# From the repository's root: docker build -f docker/Dockerfile -t stream-edl .

FROM python:3.11-slim AS build
COPY . /src
RUN python -m venv /opt/stream-edl \
 && /opt/stream-edl/bin/pip install --no-cache-dir --constraint /src/constraints.txt /src

FROM python:3.11-slim
RUN useradd --uid 10001 --no-create-home edl \
 && install -d -o edl -g edl /var/lib/stream-edl /var/cache/stream-edl
COPY --from=build /opt/stream-edl /opt/stream-edl
ENV PATH=/opt/stream-edl/bin:$PATH \
    STREAM_EDL_CACHE_DIR=/var/cache/stream-edl \
    STREAM_EDL_DATA_DIR=/var/lib/stream-edl \
    STREAM_EDL_HOST=0.0.0.0 \
    STREAM_EDL_PORT=8765 \
    STREAM_EDL_LOG_FORMAT=json
USER 10001
WORKDIR /var/lib/stream-edl

# Unpack the starter KB and compile now, so that a container starts quickly.
RUN echo '{"text": "Airbus hired Ilse Vantorre in Oslo."}' | stream-edl run - --until-done --port 0 --data-dir /tmp/first \
 && rm -r /tmp/first

VOLUME /var/lib/stream-edl
EXPOSE 8765
HEALTHCHECK --interval=15s --start-period=30s \
  CMD python -c "import http.client as h, os, sys; c = h.HTTPConnection('127.0.0.1', int(os.environ['STREAM_EDL_PORT'])); c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"
ENTRYPOINT ["stream-edl"]
CMD ["run"]
