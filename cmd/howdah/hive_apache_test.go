//go:build integration && corpus

package main

import (
	"os"
	"testing"

	"github.com/howdah-dev/howdah/internal/testcluster"
)

func TestClusterApachesHiveExamples(t *testing.T) {
	if os.Getenv("HOWDAH_TEST_OOZIE_EXAMPLES") == "" {
		t.Fatal("HOWDAH_TEST_OOZIE_EXAMPLES is not set")
	}
	runHiveScripts(t, "testdata/hive/apache", testcluster.Hadoop(t), "")
}
