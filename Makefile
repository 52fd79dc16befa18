# One static binary that installs anywhere.
BUILD = CGO_ENABLED=0 go build -trimpath
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: build test race lint integration cluster fuzz bench dist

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

# Needs PostgreSQL's server programs, a JDK and Maven, and fails without them.
OOZIE_CLIENT = $(CURDIR)/.tools/oozie-client
integration: $(OOZIE_CLIENT)/oozie-client-5.2.1.jar
	HOWDAH_TEST_OOZIE_CLIENT="$(OOZIE_CLIENT)" scripts/cluster go test -tags integration -count=1 -run 'Postgres|Java|Killed' ./...

$(OOZIE_CLIENT)/oozie-client-5.2.1.jar: cmd/howdah/testdata/oozie-client/pom.xml
	mvn -B -q -f $< dependency:copy-dependencies -DoutputDirectory="$(OOZIE_CLIENT)"
	touch $@

# Keeps the integration tests' services up until Ctrl-C.
cluster:
	scripts/cluster sh -c 'env | grep ^HOWDAH_TEST_; echo "Ctrl-C stops them."; sleep 86400'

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
