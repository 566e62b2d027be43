# One image for the hub and the agent. See docs/install.md.
ARG NODE_IMAGE=node:22-bookworm-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /src
COPY . .
# The second step downloads helm from its makers and checks its checksum.
RUN node scripts/set-up.js && node scripts/image.js /layers/dependencies /layers/product

FROM ${NODE_IMAGE}
COPY --from=build /layers/dependencies/ /
COPY --from=build /layers/product/ /
ENV HOME=/tmp
USER 65532:65532
ENTRYPOINT ["node", "/usr/local/bin/spokewise"]
