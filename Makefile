GOLANGCI_VERSION := v2.15.0
TOOLS ?= $(HOME)/.cache/autoresearch-tools/golangci-lint-$(GOLANGCI_VERSION)
export CGO_ENABLED := 0

.PHONY: bench bench-night bench-peers bench-slots bench-timing build dist test test-real fuzz soak demo lint vet

build:
	go build -trimpath -o bin/autoresearch ./cmd/autoresearch

# Static archives for Linux and macOS, with checksums, in dist/.
dist:
	.ci/dist

# Needs only Go and git.
test:
	go test -timeout 30m ./...

# Installs and starts real servers and models. PART=regexp picks tests.
test-real:
	go test -tags real -count=1 -timeout 120m -v -run '$(PART)' ./internal/realtest/...

# Runs each fuzz target for FUZZTIME. PART=regexp picks targets. Shrinking is cut
# short, or Go would spend nearly all the time on that for each input with new coverage.
FUZZTIME ?= 1m
fuzz:
	@failed=0; for package in $$(go list ./...); do \
		names=$$(go test -list '$(or $(PART),.)' $$package) || failed=1; \
		for target in $$(echo "$$names" | grep ^Fuzz); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 50x $$package || failed=1; \
		done; \
	done; exit $$failed

# Kills the daemon 500 times, and runs 2,000 experiments through every kind of fault.
soak:
	go test -tags soak -count=1 -timeout 60m -v -run Soak ./cmd/autoresearch

# The keep rule on simulated nights, the scout's speed, and the daemon's own time. Fails if a target is missed.
bench: build
	go run ./bench/night
	go run ./bench/scout -binary bin/autoresearch
	go run ./bench/overhead -binary bin/autoresearch

# The simulated night in slots. It takes over an hour of CPU time.
bench-night:
	go run ./bench/night -slots 1,8,64 -nights 200
	go run ./bench/night -slots 8 -nights 200 -mixed
	go run ./bench/night -slots 256 -nights 10

# The keep rule and overlap with the real binary and a real clock.
bench-timing: build
	go run ./bench/timing -binary bin/autoresearch

# Runs an hour in 8 slots against 1, here and on a Ray and a Slurm that it installs.
# PART=local,ray picks executors.
bench-slots: build
	go run ./bench/slots $(if $(PART),-executors $(PART))

# Against Optuna, OpenEvolve and pi-autoresearch, which it installs. PART=tune, loop
# or model picks one part. All parts run, and it fails if any misses its target.
bench-peers: build
	@failed=0; for part in $(or $(PART),tune loop model); do \
		if [ $$part = tune ]; then go run ./bench/tune; else go run ./bench/peers -part $$part; fi || failed=1; \
	done; exit $$failed

demo: build
	bin/autoresearch demo

vet:
	go build ./...
	go vet -tags real,soak ./...
	GOOS=darwin go vet ./...

lint: $(TOOLS)/golangci-lint
	$(TOOLS)/golangci-lint run --allow-parallel-runners

# Pinned here, because in go.mod it would add 170 modules.
$(TOOLS)/golangci-lint:
	GOBIN=$(TOOLS) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
