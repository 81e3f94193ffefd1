# A worker for the filter example. For your own job, install your simulator and name your folder:
#   docker build -t natgrad-worker -f deploy/worker.Dockerfile examples/filter
FROM natgrad
USER root
RUN apt-get update \
 && apt-get install -y --no-install-recommends ngspice \
 && rm -rf /var/lib/apt/lists/*
COPY . /job
USER 10001:10001
WORKDIR /tmp
HEALTHCHECK NONE
CMD ["worker", "/job/job.toml"]
