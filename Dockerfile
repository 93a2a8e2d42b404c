# A Temporal worker for the project that is cloned into /home/node/project. See docs/machines.md.
# Debian, since the Temporal SDK's native module needs glibc.
FROM node:22-bookworm-slim AS package
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm pack && mv wave-runner-*.tgz /wave.tgz

FROM node:22-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates git openssh-client ripgrep socat \
  && rm -rf /var/lib/apt/lists/*
COPY --from=package /wave.tgz /tmp/wave.tgz
# The npm packages of the agent CLIs, separated by spaces.
ARG AGENTS=""
RUN npm install --global --no-audit --no-fund /tmp/wave.tgz $AGENTS && npm cache clean --force
USER node
RUN mkdir /home/node/project
WORKDIR /home/node/project
CMD ["wave", "worker"]
