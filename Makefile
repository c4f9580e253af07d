# test, bench, fuzz and generate need only Go. lint and third-party also need Node 20 or later, and bench-peers Node 22.

FUZZTIME ?= 10s
TRACE ?=
FLAGS ?=

GOLANGCI_VERSION := v2.16.0
GOLANGCI := bin/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
PEERS := benchmarks/peers
NODE_MODULES := node_modules/.package-lock.json
THREE := examples/arena/web/third_party
UPLOT := internal/inspect/web/third_party
MINIFY := node_modules/.bin/esbuild --bundle --minify --format=esm --log-level=warning

.PHONY: test lint lint-go lint-js third-party bench bench-process bench-peers node-22 fuzz generate

# The test in Chromium runs alone, and with -v, so that it can say if it was skipped.
test:
	go test -skip '^TestChromium' ./...
	go test -p 1 -v -run '^TestChromium' ./internal/e2e

lint: lint-go lint-js

lint-go: $(GOLANGCI)
	go vet ./...
	$(GOLANGCI) run ./...
	$(GOLANGCI) run --build-tags purego ./wire/simd ./wire/codec ./netio/...
	GOOS=js GOARCH=wasm $(GOLANGCI) run --tests=false . ./client/browser ./cmd/tickwire
	cd wire/simd/gen && ../../../$(GOLANGCI) run ./...

lint-js: $(NODE_MODULES)
	node_modules/.bin/biome ci --error-on-warnings .
	node_modules/.bin/tsc
	if [ -d $(PEERS)/node_modules ]; then node_modules/.bin/tsc -p $(PEERS); fi

# The pages' libraries are committed, so that running needs no Node and no other host.
third-party: $(NODE_MODULES)
	$(MINIFY) node_modules/three/build/three.module.js --outfile=$(THREE)/three.js
	cp node_modules/three/LICENSE $(THREE)/LICENSE
	$(MINIFY) node_modules/uplot/dist/uPlot.esm.js --outfile=$(UPLOT)/uPlot.esm.js
	cp node_modules/uplot/dist/uPlot.min.css node_modules/uplot/LICENSE $(UPLOT)

bench:
	go test -run '^$$' -bench . ./benchmarks

# Real servers under real clients. It needs Linux and two cores.
bench-process:
	go test -run '^$$' -bench . -benchtime 1x ./benchmarks/process

# TRACE names a movement trace for the crowd; without one, a seeded generator moves it.
# FLAGS=--help lists the rest, such as --rounds and --chart.
bench-peers: node-22 $(PEERS)/$(NODE_MODULES)
	go run ./$(PEERS) --trace "$(TRACE)" $(FLAGS)

node-22:
	@node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' 2>/dev/null || \
		{ echo "Colyseus needs Node 22 or later, and PATH has $$(node --version 2>/dev/null || echo none)." >&2; exit 1; }

$(PEERS)/$(NODE_MODULES): $(PEERS)/package-lock.json | node-22
	cd $(PEERS) && npm ci --no-audit --no-fund --ignore-scripts

# go test fuzzes one target at a time. Left to itself, it may spend a minute on shrinking each input that it keeps.
fuzz:
	@set -e; for package in $$(grep -rl --include='*_test.go' '^func Fuzz' . | sed 's|/[^/]*$$||' | sort -u); do \
		targets=$$(go test -list '^Fuzz' $$package); \
		for target in $$(echo "$$targets" | grep '^Fuzz'); do \
			echo "$$target"; \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x $$package; \
		done; \
	done

generate:
	go generate ./...

$(GOLANGCI):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

$(NODE_MODULES): package-lock.json
	npm ci --no-audit --no-fund

# Archives of static binaries that hold the browser client, so that they need neither Go nor this checkout.
# A new game depends on VERSION, so it must be a tag or a commit that go get can fetch.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
COMMIT = $(shell git describe --tags --match 'v[0-9]*' --exact-match 2>/dev/null || git rev-parse --short=12 HEAD 2>/dev/null)
VERSION ?= $(if $(COMMIT),$(COMMIT)$(if $(shell git status --porcelain),+dirty))
STAMP = -X github.com/tickwire/tickwire/internal/release.stamp=$(VERSION)
SHA256SUM = $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)
WASM := cmd/tickwire/wasm

.PHONY: dist
dist:
	rm -rf $(WASM) dist && mkdir -p $(WASM) dist
	GOOS=js GOARCH=wasm go build -trimpath -ldflags '-s -w' -o $(WASM)/game.wasm ./cmd/tickwire
	gzip -9 -n $(WASM)/game.wasm
	cp "$$(go env GOROOT)/lib/wasm/wasm_exec.js" $(WASM)
	set -e; for platform in $(PLATFORMS); do \
		export CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		name=tickwire-$$GOOS-$$GOARCH; \
		go build -trimpath -tags dist -ldflags '-s -w $(STAMP)' -o dist/$$name/ ./cmd/tickwire; \
		cp LICENSE dist/$$name; \
		if [ $$GOOS = windows ]; then (cd dist && zip -qr $$name.zip $$name); else tar -czf dist/$$name.tar.gz -C dist $$name; fi; \
		rm -r dist/$$name; \
	done
	cd dist && $(SHA256SUM) tickwire-* > SHA256SUMS
