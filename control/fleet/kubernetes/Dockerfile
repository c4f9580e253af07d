# From the repository's root: docker build -f control/fleet/kubernetes/Dockerfile .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN arch=$(go env GOARCH) && make dist PLATFORMS="linux/$arch" && tar -xzf dist/*.tar.gz -C / --strip-components 1

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /tickwire /tickwire
ENTRYPOINT ["/tickwire"]
