# The image of `undry controller` and `undry cmp`. Its tests run these steps outside a container.
ARG BASE=python:3.12-slim

FROM $BASE AS build
ARG SOURCE=/usr/src/undry
ARG PREFIX=/opt/undry
# Those of Argo CD 3.4.
ARG HELM=3.19.4
ARG KUSTOMIZE=5.8.1
COPY pyproject.toml README.md LICENSE $SOURCE/
COPY src $SOURCE/src
RUN python3 -m venv "$PREFIX" && "$PREFIX/bin/pip" install --quiet "$SOURCE[kube]"
RUN "$PREFIX/bin/python" -m undry.sources.tools.install_tool kubernetes-helm "$HELM" "$PREFIX/helm" "$SOURCE/downloads" \
    && "$PREFIX/bin/python" -m undry.sources.tools.install_tool kustomize "$KUSTOMIZE" "$PREFIX/kustomize" "$SOURCE/downloads" \
    && ln -s "$PREFIX/helm/bin/helm" "$PREFIX/kustomize/bin/kustomize" "$PREFIX/bin/"

FROM $BASE
ARG PREFIX=/opt/undry
# tini reaps the programs that a cancelled render leaves behind.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git gpg openssh-client tini \
    && rm -rf /var/lib/apt/lists/*
# ssh will not run for a user who has no name.
RUN useradd --uid 65532 --no-create-home --home-dir /tmp --shell /usr/sbin/nologin undry
COPY --from=build $PREFIX $PREFIX
ENV PATH=$PREFIX/bin:$PATH
USER 65532
ENTRYPOINT ["tini", "--", "undry"]
CMD ["controller", "--listen=:8080"]
