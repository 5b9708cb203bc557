# docker compose up -d
# docker compose exec api cat /srv/data/admin-token
#
# Settings go in a file named .env beside this one; see docs/operating.md.
name: seqplan

x-seqplan: &seqplan
  image: seqplan:local
  pull_policy: never  # `keys` builds it
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}  # it rotates its files
  # Not on-failure: a worker exits with status 0 when the scheduler dies.
  restart: unless-stopped
  depends_on:
    keys: {condition: service_completed_successfully}

x-checks: &checks {interval: 15s, timeout: 10s, retries: 4, start_period: 60s}

services:
  # Dask runs any code that it is sent. These keys, made on the first start, keep others out.
  keys:
    <<: *seqplan
    build: {context: .., dockerfile: deploy/Dockerfile}
    pull_policy: build
    command: [python, -m, seqplan_service.cluster.keys, /srv/keys]
    restart: "no"
    depends_on: {}
    network_mode: none
    volumes: ["keys:/srv/keys"]

  api:
    <<: *seqplan
    command: [seqplan, serve]
    environment:
      SEQPLAN_HOST: 0.0.0.0
      SEQPLAN_PORT: "8000"
      SEQPLAN_DATA_DIR: /srv/data
      SEQPLAN_SCHEDULER: tls://scheduler:8786
      SEQPLAN_TLS_CA_FILE: /srv/keys/ca.pem
      SEQPLAN_TLS_CERT: /srv/keys/cert.pem
      SEQPLAN_TLS_KEY: /srv/keys/key.pem
    env_file: [{path: .env, required: false}]
    # Tokens should cross a network only under TLS, so by default a proxy on this host is needed.
    ports: ["${PUBLISH:-127.0.0.1:8000}:8000"]
    networks: [default, cluster]
    volumes: ["data:/srv/data", "keys:/srv/keys:ro"]
    stop_grace_period: 30s
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  scheduler:
    <<: *seqplan
    # Dask's HTTP port asks for no key, so it stays inside the container and tells only of health.
    command: >
      dask scheduler --host scheduler --protocol tls --port 8786
      --tls-ca-file /srv/keys/ca.pem --tls-cert /srv/keys/cert.pem --tls-key /srv/keys/key.pem
      --no-dashboard --dashboard-address 127.0.0.1:8787
    environment:
      DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION: "True"
      DASK_DISTRIBUTED__SCHEDULER__HTTP__ROUTES: "['distributed.http.health']"
      # It would drop the copies of a dataset that workers are about to use again.
      DASK_DISTRIBUTED__SCHEDULER__ACTIVE_MEMORY_MANAGER__START: "False"
      DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES: "0"  # seqplan retries, and keeps the count
      DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL: 20s  # a worker that is silent so long is frozen
    networks: [cluster]
    volumes: ["keys:/srv/keys:ro"]
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8787/health')"]

  worker:
    <<: *seqplan
    # Dask's nanny replaces a worker that froze or had to stop a task. Without --memory-limit,
    # Dask would divide the container's memory by the host's cores.
    command: >
      dask worker tls://scheduler:8786 --nthreads 1 --memory-limit ${WORKER_MEMORY:-4g}
      --tls-ca-file /srv/keys/ca.pem --tls-cert /srv/keys/cert.pem --tls-key /srv/keys/key.pem
      --no-dashboard --dashboard-address 127.0.0.1:8788
    environment:
      DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION: "True"
      DASK_DISTRIBUTED__WORKER__HTTP__ROUTES: "['distributed.http.health']"
      DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED: "False"
      # A worker holds nothing worth spilling, and one that pauses would never resume.
      DASK_DISTRIBUTED__WORKER__MEMORY__TARGET: "False"
      DASK_DISTRIBUTED__WORKER__MEMORY__SPILL: "False"
      DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE: "False"
      DASK_DISTRIBUTED__WORKER__MEMORY__TERMINATE: "1.0"
      OMP_NUM_THREADS: "1"
      OPENBLAS_NUM_THREADS: "1"
      NUMBA_NUM_THREADS: "1"
      # Let malloc keep freed arrays: fresh pages for every replicate cost more than filling them.
      MALLOC_TRIM_THRESHOLD_: "402653184"
      MALLOC_MMAP_THRESHOLD_: "134217728"
      MALLOC_ARENA_MAX: "1"
    scale: ${WORKERS:-2}
    mem_limit: ${WORKER_MEMORY:-4g}
    networks: [cluster]
    volumes: ["keys:/srv/keys:ro"]
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8788/health')"]

networks:
  cluster: {internal: true}

volumes:
  data:
  keys:
