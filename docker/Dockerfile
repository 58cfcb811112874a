# From the repository's top: docker build --file docker/Dockerfile --tag refscope .

FROM rust:1.95-slim-bookworm AS build
WORKDIR /build
COPY . .
RUN cargo install --locked --features cluster --path crates/refscope --root /out

FROM debian:bookworm-slim
# Versions follow the base image, so that a rebuild brings security fixes.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        ca-certificates git mercurial openssh-client subversion tini universal-ctags \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1111 --user-group --create-home refscope \
    && install --directory --owner refscope --group refscope --mode 750 /data
COPY --from=build /out/bin/refscope /usr/local/bin/refscope

USER 1111:1111
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=10s CMD ["refscope", "container", "--probe"]
# tini passes signals on, and reaps what git leaves behind.
ENTRYPOINT ["tini", "--", "refscope"]
CMD ["container"]
