# One image for the API, the scheduler and the workers, so that their versions always agree.
# Build it from the repository's root: docker build -f deploy/Dockerfile -t seqplan .
FROM python:3.11-slim

COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY api /src/api
COPY service /src/service
COPY workers /src/workers
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src

# A new named volume takes the owner of the folder that it is mounted on.
RUN useradd --create-home --uid 1000 seqplan \
    && install -d -o seqplan -g seqplan -m 700 /srv/data /srv/keys
USER seqplan
WORKDIR /home/seqplan

ENV SEQPLAN_HOST=0.0.0.0 SEQPLAN_DATA_DIR=/srv/data
EXPOSE 8000
CMD ["seqplan", "serve"]
