# One static binary that installs anywhere.
BUILD = CGO_ENABLED=0 go build -trimpath
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: build test race lint integration cluster cluster-tools fuzz bench dist

build:
	$(BUILD) -o howdah ./cmd/howdah

test:
	go test ./...

race:
	go test -race ./...

lint:
	@unformatted=$$(gofmt -l bench cmd internal); test -z "$$unformatted" || { echo "not formatted: $$unformatted"; exit 1; }
	go mod tidy -diff
	go vet -tags integration ./...
	golangci-lint run

# Installs and starts the test cluster. Packages take turns, since some tests restart its services.
OOZIE_CLIENT = $(CURDIR)/.tools/oozie-client
TESTS = Postgres|Java|Killed|Cluster
PACKAGES = ./...
integration: $(OOZIE_CLIENT)/oozie-client-5.2.1.jar
	HOWDAH_TEST_OOZIE_CLIENT="$(OOZIE_CLIENT)" scripts/cluster go test -tags integration -count=1 -p 1 -timeout 20m -run '$(TESTS)' $(PACKAGES)

$(OOZIE_CLIENT)/oozie-client-5.2.1.jar: cmd/howdah/testdata/oozie-client/pom.xml | cluster-tools
	mvn -B -q -f $< dependency:copy-dependencies -DoutputDirectory="$(OOZIE_CLIENT)"
	touch $@

# Keeps the integration tests' services up until Ctrl-C.
cluster:
	@scripts/cluster scripts/cluster.d/stay-up

cluster-tools:
	scripts/cluster.d/install "$${HOWDAH_CLUSTER_TOOLS:-.tools/cluster}"

FUZZTIME = 30s
fuzz:
	go test ./internal/el -run '^$$' -fuzz FuzzEval -fuzztime $(FUZZTIME)
	go test ./internal/format/xmltree -run '^$$' -fuzz FuzzParse -fuzztime $(FUZZTIME)
	go test ./internal/format/oozie -run '^$$' -fuzz FuzzReadWorkflow -fuzztime $(FUZZTIME)

bench: build
	go run ./bench

dist:
	for platform in $(PLATFORMS); do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(BUILD) -ldflags=-s -o dist/howdah-$${platform%/*}-$${platform#*/} ./cmd/howdah || exit 1; \
	done
