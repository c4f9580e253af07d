# test, bench, fuzz and generate need only Go. lint and bench-peers also need Node 20 or later.

FUZZTIME ?= 10s
TRACE ?=

GOLANGCI_VERSION := v2.16.0
GOLANGCI := bin/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
PEERS := benchmarks/peers
NODE_MODULES := $(PEERS)/node_modules/.package-lock.json

.PHONY: test lint lint-go lint-js bench bench-peers fuzz generate

test:
	go test ./...

lint: lint-go lint-js

lint-go: $(GOLANGCI)
	go vet ./...
	$(GOLANGCI) run ./...
	$(GOLANGCI) run --build-tags purego ./wire/simd ./wire/codec ./netio
	cd wire/simd/gen && ../../../$(GOLANGCI) run ./...

lint-js: $(NODE_MODULES)
	$(PEERS)/node_modules/.bin/biome ci --error-on-warnings .
	$(PEERS)/node_modules/.bin/tsc --project $(PEERS)

bench:
	go test -run '^$$' -bench . ./benchmarks

# TRACE names a movement trace for the crowd; without one, a seeded generator moves it.
bench-peers: $(NODE_MODULES)
	go run ./$(PEERS) --trace "$(TRACE)"

# go test fuzzes one target at a time.
fuzz:
	@set -e; targets=$$(go test -list '^Fuzz' ./fuzz); \
	for target in $$(echo "$$targets" | grep '^Fuzz'); do \
		echo "$$target"; \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) ./fuzz; \
	done

generate:
	go generate ./...

$(GOLANGCI):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

$(NODE_MODULES): $(PEERS)/package-lock.json
	cd $(PEERS) && npm ci --no-audit --no-fund
