FROM debian:bookworm-slim AS build
WORKDIR /src
COPY scripts/packages/build.txt /tmp/
RUN apt-get update \
 && xargs -a /tmp/build.txt apt-get install -y --no-install-recommends
COPY . .
RUN cmake -S . -B build -G Ninja -DNATGRAD_TESTS=OFF \
 && cmake --build build --parallel "$(nproc)" --target natgrad \
 && strip build/bin/natgrad

FROM debian:bookworm-slim
COPY scripts/packages/runtime.txt /tmp/
RUN apt-get update \
 && xargs -a /tmp/runtime.txt apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* /tmp/runtime.txt \
 && useradd --uid 10001 --user-group --no-create-home natgrad \
 && install -d -m 700 -o natgrad -g natgrad /data
COPY --from=build /src/build/bin/natgrad /usr/local/bin/
# The user has no home, and ngspice 39 crashes without the variable.
ENV HOME=/tmp
USER 10001:10001
VOLUME /data
EXPOSE 7070 7071
HEALTHCHECK --interval=10s --timeout=6s CMD ["natgrad", "health"]
ENTRYPOINT ["natgrad"]
CMD ["serve", "--listen", "0.0.0.0:7070", "--http", "0.0.0.0:7071", "--data", "/data", \
     "--token-file", "/data/tokens", "--make-token"]
