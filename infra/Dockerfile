# One image for every part. It keeps to the classic builder, which is all that many NAS boxes have.
FROM python:3.12-slim-bookworm

# The base image ships no bytecode, and the containers cannot write any.
RUN python -c "import compileall, re, sysconfig; compileall.compile_dir( \
        sysconfig.get_path('stdlib'), rx=re.compile('/(test|site-packages)/'), quiet=2, workers=0)" \
    && python -m venv /opt/hive \
    && useradd --uid 1000 --user-group --no-create-home --home-dir /tmp hive
ENV PATH=/opt/hive/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1

COPY requirements.txt /opt/hive/
RUN pip install --quiet --require-hashes --requirement /opt/hive/requirements.txt

COPY . /usr/src/hivemindos
RUN pip install --quiet --no-deps --no-build-isolation /usr/src/hivemindos \
    && install /usr/src/hivemindos/infra/healthcheck.sh /usr/local/bin/hive-healthcheck

# The containers may have no route out. A build that cannot reach the hub gives an image that searches by keyword.
ENV HIVE_MODELS=/opt/hive/models
RUN python -m hive_brain.search.model_files || echo "The embedding model is not in this image."

ENV HIVE_HOME=/hive HOME=/tmp USER=hive PYTHONUNBUFFERED=1
USER 1000:1000
ENTRYPOINT ["python", "-m", "hive_infra.container"]
